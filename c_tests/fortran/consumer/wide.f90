! Default integers of any size serve as arguments and results.
program wide
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use halox
  implicit none
  type(hx_context) :: context
  type(hx_grid) :: grid
  type(hx_field) :: field
  real(real64), pointer :: u(:)
  integer :: ranks, status, i, lower(1), upper(1), total

  if (storage_size(ranks) /= 64) error stop 'expected default integers of 8 bytes'
  call hx_context_create_serial(context)
  ranks = -1
  call hx_context_size(context, ranks)
  call hx_grid_create(context, [hx_axis(cells=4, periodic=1)], grid)
  call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE, halo=2), field)
  call hx_field_allocate(field, u)
  call hx_field_bounds(field, lower, upper)
  u = [0, 0, (i, i=1, 4), 0, 0]
  call hx_grid_exchange(grid, field, u, width=1)
  call hx_grid_exchange_reverse(grid, HX_SUM, field, u)
  call hx_context_all_reduce(context, HX_SUM, 7, total)
  if (any([ranks, lower, upper, total] /= [1, -1, 6, 7])) error stop 'wrong numbers'
  if (any(nint(u) /= [0, 4, 2, 2, 3, 8, 1, 0])) error stop 'wrong ghosts'
  call hx_context_broadcast(context, int(2_int64**32), total, status)
  if (status /= HX_ERROR_ARGUMENT) error stop 'the root 2^32 was taken for 0'
end program
