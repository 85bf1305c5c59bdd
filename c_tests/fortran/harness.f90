! What the Fortran tests share.
module harness
  use mpi
  use halox
  implicit none
  private
  public :: me, ranks, world, start, finish, check, check_refused

  integer, protected :: me, ranks
  type(hx_context) :: world

contains

  ! The first argument is the size that the world must have.
  subroutine start()
    character(16) :: argument
    integer :: expected, error
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call get_command_argument(1, argument)
    read (argument, *) expected
    call check(ranks == expected, 'the size of the world')
    call hx_context_create(MPI_COMM_WORLD, world)
  end subroutine

  subroutine finish()
    character(16) :: mode
    double precision :: until
    integer :: error
    call hx_context_destroy(world)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    ! Over TCP, MPICH can hang in MPI_Finalize if a peer is still receiving.
    call get_environment_variable('TEST_MODE', mode)
    until = MPI_Wtime() + merge(0.1d0, 0d0, mode == 'two-nodes')
    do while (MPI_Wtime() < until)
    end do
    call MPI_Finalize(error)
  end subroutine

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print '(a, i0, 4a)', 'rank ', me, ' failed: ', what, '; last error: ', hx_last_error()
    error stop 1
  end subroutine

  subroutine check_refused(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call check(status == HX_ERROR_ARGUMENT, 'a refusal with "' // words // '"')
    call check(index(hx_last_error(), words) > 0, 'a message with "' // words // '"')
  end subroutine
end module
