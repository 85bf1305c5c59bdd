program collectives
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  type(hx_plan) :: plan
  type(hx_request) :: request
  integer, allocatable, target :: each(:), got(:), uneven(:)
  complex(real64) :: z(2, 2)
  real :: largest
  integer :: i, j, one, location, received, grid(2), status

  call start()
  allocate (each, source=[(i, i = 0, ranks - 1)])
  allocate (got(ranks), uneven(sum(each)))
  z = cmplx(me, 1, real64)
  call hx_context_broadcast(world, ranks - 1, z)
  call check(all(z == cmplx(ranks - 1, 1, real64)), 'broadcast')
  call hx_context_all_reduce(world, HX_SUM, me, one)
  call check(one == sum(each), 'a sum of scalars')
  largest = real(me)
  location = 10 * me
  call hx_context_max_location(world, 0, largest, location)
  if (me == 0) call check(largest == ranks - 1 .and. location == 10 * (ranks - 1), 'max_location')

  call hx_context_gather(world, 0, me, got(:merge(ranks, 0, me == 0)))
  if (me == 0) call check(all(got == each), 'gather')
  call hx_context_scatter(world, 0, 7 * each, one)
  call check(one == 7 * me, 'scatter')
  call hx_context_gather_variable(world, 0, each, spread(me, 1, me), uneven)
  if (me == 0) call check(all(uneven == [((i, j = 1, i), i = 0, ranks - 1)]), 'gather_variable')
  got = -1
  call hx_context_scatter_variable(world, 0, each, uneven, got(:me))
  call check(all(got(:me) == me), 'scatter_variable')
  call hx_context_all_gather(world, me, got)
  call check(all(got == each), 'all_gather')
  call hx_context_all_to_all(world, 10 * me + each, got)
  call check(all(got == 10 * each + me), 'all_to_all')
  call hx_context_shift(world, 1, each(:me), got, received)
  call check(received == modulo(me - 1, ranks) .and. all(got(:received) == each(:received)), 'shift')

  call hx_plan_create(spread(1, 1, ranks), .true., plan)
  call hx_context_begin_by_plan(world, plan, 20 * me + each, plan, got, request)
  call hx_request_wait(request)
  call check(all(got == 20 * each + me), 'an exchange by plan')
  call hx_context_exchange_by_plan(world, plan, each, plan, got(2:), status)
  call check_refused(status, 'receive has')
  call hx_plan_destroy(plan)
  call hx_context_all_gather(world, me, got(2:), status)
  call check_refused(status, 'receive has')

  call hx_factorize2(6, 3d0, 2d0, grid)
  call check(all(grid == [3, 2]), 'factorize2')
  call hx_factorize3(6, 1d0, 1d0, 1d0, grid, status)
  call check_refused(status, 'grid has 2 values, expected at least 3')
  call finish()
end program
