module blocks
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env
  use mpi
  use halox
  implicit none

  type :: particle
    real(real64) :: position(3)
  end type

contains

  subroutine fortran_1(context, grid, field)
    type(hx_context) :: context
    type(hx_grid) :: grid
    type(hx_field) :: field
    include 'fortran-1.inc'
  end subroutine

  subroutine fortran_2(mover, destinations, particles, incoming, request)
    type(hx_irregular) :: mover
    integer :: destinations(:), received
    type(particle), target :: particles(:), incoming(*)
    type(particle), pointer :: arrived(:)
    type(c_ptr) :: address
    type(hx_request) :: request
    include 'fortran-2.inc'
  end subroutine
end module
