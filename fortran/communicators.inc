! The calls that take or give a communicator, of `mpi` or of `mpi_f08`. MPI may have been built with other
! default integers than the program.
module halox_communicators
  use halox_types
  use halox_handles
  use halox_plain
  use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
  implicit none
  private
  public :: hx_context_create, hx_context_attach, hx_block_comm

  ! MPI prescribes this definition, and equal bind(C) definitions are one type. So halox compiles without
  ! MPI's modules.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface hx_context_create
    module procedure create, create_wide, create_f08
  end interface

  interface hx_context_attach
    module procedure attach, attach_wide, attach_f08
  end interface

  interface hx_block_comm
    module procedure block_comm, block_comm_wide, block_comm_f08
  end interface

contains

  subroutine create(comm, context, options, status)
    integer(c_int), intent(in) :: comm
    type(hx_context), intent(inout) :: context
    type(hx_context_options), intent(in), optional :: options
    integer, intent(out), optional :: status
    call hx_context_create_fortran(int(comm), context, options, status)
  end subroutine

  subroutine create_wide(comm, context, options, status)
    integer(c_int64_t), intent(in) :: comm
    type(hx_context), intent(inout) :: context
    type(hx_context_options), intent(in), optional :: options
    integer, intent(out), optional :: status
    call hx_context_create_fortran(int(comm), context, options, status)
  end subroutine

  subroutine create_f08(comm, context, options, status)
    type(MPI_Comm), intent(in) :: comm
    type(hx_context), intent(inout) :: context
    type(hx_context_options), intent(in), optional :: options
    integer, intent(out), optional :: status
    call hx_context_create_fortran(int(comm%MPI_VAL), context, options, status)
  end subroutine

  subroutine attach(comm, context, status)
    integer(c_int), intent(in) :: comm
    type(hx_context), intent(inout) :: context
    integer, intent(out), optional :: status
    call hx_context_attach_fortran(int(comm), context, status)
  end subroutine

  subroutine attach_wide(comm, context, status)
    integer(c_int64_t), intent(in) :: comm
    type(hx_context), intent(inout) :: context
    integer, intent(out), optional :: status
    call hx_context_attach_fortran(int(comm), context, status)
  end subroutine

  subroutine attach_f08(comm, context, status)
    type(MPI_Comm), intent(in) :: comm
    type(hx_context), intent(inout) :: context
    integer, intent(out), optional :: status
    call hx_context_attach_fortran(int(comm%MPI_VAL), context, status)
  end subroutine

  subroutine block_comm(block, comm, status)
    integer(c_int), intent(inout) :: comm
    type(hx_block), intent(in) :: block
    integer, intent(out), optional :: status
    integer :: handle
    handle = int(comm)
    call hx_block_comm_fortran(block, handle, status)
    comm = int(handle, kind(comm))
  end subroutine

  subroutine block_comm_wide(block, comm, status)
    integer(c_int64_t), intent(inout) :: comm
    type(hx_block), intent(in) :: block
    integer, intent(out), optional :: status
    integer :: handle
    handle = int(comm)
    call hx_block_comm_fortran(block, handle, status)
    comm = int(handle, kind(comm))
  end subroutine

  subroutine block_comm_f08(block, comm, status)
    type(MPI_Comm), intent(inout) :: comm
    type(hx_block), intent(in) :: block
    integer, intent(out), optional :: status
    call block_comm(block, comm%MPI_VAL, status)
  end subroutine
end module
