program errors
  use, intrinsic :: iso_c_binding, only: c_associated
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  type(hx_grid) :: grid
  type(hx_field) :: field
  type(hx_distribution) :: distribution
  real(real32) :: u(4, 5), turned(5, 4), flat(19)
  real(real64) :: wide(4, 5)
  real(real32), pointer :: plane(:, :) => null(), cube(:, :, :) => null()
  integer :: status, global

  call start()
  call check(scan(hx_version(), '.') > 1, 'the version')
  call hx_grid_create(world, [hx_axis(cells=-3)], grid, status=status)
  call check_refused(status, '-3')
  call check(.not. c_associated(grid%ptr), 'a failed creation leaves the handle')

  call hx_grid_create(world, [hx_axis(cells=2, tiles=1), hx_axis(cells=3 * ranks)], grid, status=status)
  call check(status == HX_OK, 'success sets the status')
  call hx_field_create(grid, hx_field_spec(type=HX_FLOAT, halo=1), field)
  call hx_grid_exchange(grid, field, turned, status=status)
  call check_refused(status, 'shape (5, 4), expected (4, 5)')
  call hx_grid_exchange(grid, field, flat, status=status)
  call check_refused(status, 'shape (19), expected (4, 5)')
  call hx_grid_exchange(grid, field, wide, status=status)
  call check_refused(status, 'real(real64), expected real(real32)')
  call hx_grid_exchange(grid, field, plane, status=status)
  call check_refused(status, 'expected (4, 5)')

  ! Only rank 0 is wrong, and nobody is left waiting.
  u = 0
  call hx_field_gather(field, 0, u, flat, status)
  call check(status == HX_ERROR_ARGUMENT, 'gather fails on all ranks')
  if (me == 0) call check_refused(status, 'global has the shape (19)')
  if (me == 0) call hx_field_allocate(field, cube, status)
  if (me /= 0) call hx_field_allocate(field, plane, status)
  call check(status == HX_ERROR_ARGUMENT .and. .not. associated(plane), 'allocate fails on all ranks')
  if (me == 0) call check_refused(status, 'has rank 3')

  call hx_distribution_create_block(world, 2_int64**40, distribution)
  global = -1
  call hx_distribution_to_global(distribution, 2_int64**33, global, status)
  call check_refused(status, ', which needs an integer(int64)')
  call check(global == -1, 'a number that does not fit is not stored')
  call hx_distribution_destroy(distribution)

  call hx_field_destroy(field)
  call check(.not. c_associated(field%ptr), 'destroying nulls the handle')
  call hx_field_destroy(field)
  call hx_grid_exchange(grid, field, u, status=status)
  call check_refused(status, 'null')
  call hx_grid_destroy(grid)
  call finish()
end program
