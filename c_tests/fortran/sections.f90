! A section given to a split-phase call is exchanged in place or refused. A copy would leave stale ghosts.
! Blocking calls take any section, and no call takes an array whose size is unknown.
program sections
  use, intrinsic :: iso_c_binding, only: c_associated
  use halox
  use harness
  implicit none
  type :: pair
    real :: x, y
  end type
  type(hx_grid) :: grid
  type(hx_field) :: field
  type(hx_request) :: request
  type(hx_grid_array) :: described
  real, target :: rows(2, 0:5), columns(0:5, 2)
  type(pair), target :: pairs(0:5)
  real, pointer :: alias(:)
  real :: before(0:5), after(0:5)
  integer :: i, status

  call start()
  call hx_grid_create(world, [hx_axis(cells=4 * ranks, periodic=1)], grid)
  call hx_field_create(grid, hx_field_spec(type=HX_FLOAT, halo=1), field)
  after = [(modulo(4 * me + i, 4 * ranks), i = -1, 4)]
  before = [-1.0, after(1:4), -1.0]
  rows = spread(before, 1, 2)
  columns = spread(before, 2, 2)
  pairs%x = before
  pairs%y = before

  call hx_grid_begin(grid, field, rows(1, :), request, status=status)
  call check_refused(status, 'not contiguous')
  call hx_grid_begin(grid, field, columns(5:0:-1, 1), request, status=status)
  call check_refused(status, 'not contiguous')
  call hx_grid_begin(grid, field, pairs%y, request, status=status)
  call check_refused(status, 'not contiguous')
  alias => pairs%x
  call hx_grid_begin(grid, field, alias, request, status=status)
  call check_refused(status, 'not contiguous')
  call begin_below(rows(2, :))
  call check_refused(status, 'not contiguous')
  described = hx_array(field, rows(1, :), status)
  call check_refused(status, 'not contiguous')
  call hx_grid_begin(grid, [described], request, status=status)
  call check_refused(status, 'null')
  call check(.not. c_associated(request%ptr), 'nothing has begun')
  call check(all(rows == spread(before, 1, 2)) .and. all(pairs%y == before), 'refused arrays are untouched')

  call hx_grid_begin(grid, field, columns(:, 2), request)
  call hx_request_wait(request)
  call check(all(columns(:, 2) == after) .and. all(columns(:, 1) == before), 'a contiguous section')
  call begin_below(columns(:, 1))
  call hx_request_wait(request)
  call check(status == HX_OK .and. all(columns(:, 1) == after), 'a contiguous dummy argument')
  call exchange_sections()
  call reduce_sections()
  call assumed_sizes(columns, columns, columns, rows)
  call empty_arrays(command_argument_count() - 1)
  call hx_field_destroy(field)
  call hx_grid_destroy(grid)
  call finish()

contains

  subroutine begin_below(line)
    real, target, intent(inout) :: line(:)
    call hx_grid_begin(grid, field, line, request, status=status)
  end subroutine

  subroutine exchange_sections()
    call hx_grid_exchange(grid, field, rows(2, :))
    call check(all(rows(2, :) == after) .and. all(rows(1, :) == before), 'a strided section')
    columns(:, 1) = before(5:0:-1)
    call hx_grid_exchange(grid, field, columns(5:0:-1, 1))
    call check(all(columns(5:0:-1, 1) == after), 'a reversed section')
    call exchange_pointer(alias)
    call check(all(pairs%x == after) .and. all(pairs%y == before), 'a component')
    call hx_grid_exchange(grid, field, rows(1, 1:), status=status)
    call check_refused(status, 'shape (5), expected (6)')
    call check(all(rows(1, :) == before), 'a refused section is untouched')
  end subroutine

  subroutine exchange_pointer(line)
    real, pointer, intent(in) :: line(:)
    call hx_grid_exchange(grid, field, line)
  end subroutine

  subroutine reduce_sections()
    integer :: send(3, 4, 5), receive(4, 2, 6), expected(4, 2, 6)
    send = reshape([(i, i = 1, size(send))], shape(send))
    receive = -1
    expected = -1
    expected(2:4, :, 6:1:-2) = ranks * send(:, 1:4:3, 2:4)
    call hx_context_all_reduce(world, HX_SUM, send(:, 1:4:3, 2:4), receive(2:4, :, 6:1:-2))
    call check(all(receive == expected), 'sections of rank 3')
  end subroutine

  subroutine assumed_sizes(line, from_zero, with_ghosts, plane)
    real :: line(*), from_zero(0:*), with_ghosts(-2:*), plane(2, *)
    real :: total(6)
    call hx_context_broadcast(world, 0, line, status)
    call check_refused(status, 'data has an assumed size')
    call hx_context_broadcast(world, 0, from_zero, status)
    call check_refused(status, 'data has an assumed size')
    call hx_context_broadcast(world, 0, plane, status)
    call check_refused(status, 'data has an assumed size')
    call hx_context_all_reduce(world, HX_SUM, line, total, status)
    call check_refused(status, 'send has an assumed size')
    call hx_context_all_reduce(world, HX_SUM, with_ghosts, total, status)
    call check_refused(status, 'send has an assumed size')
    call hx_grid_exchange(grid, field, line, status=status)
    call check_refused(status, 'array has an assumed size')
    line(:6) = before
    call hx_grid_exchange(grid, field, line(:6))
    call check(all(line(:6) == after), 'a section of an assumed size')
  end subroutine

  ! gfortran describes these much like an assumed size.
  subroutine empty_arrays(none)
    integer, intent(in) :: none
    real, allocatable :: from_zero(:)
    real, target :: total(2)
    real, pointer :: below_zero(:)
    allocate (from_zero(0:none - 1))
    total = me + 1
    call hx_context_all_reduce(world, HX_SUM, before(1:none) + 1, total)
    call hx_context_all_reduce(world, HX_SUM, pack(before, before < -1), total)
    call hx_context_broadcast(world, 0, from_zero)
    call hx_context_broadcast(world, 0, total(1:none))
    call check(all(total == me + 1), 'empty arrays move nothing')
    below_zero(-2:-1) => total
    call hx_context_broadcast(world, 0, below_zero)
    call check(all(total == 1), 'an array that ends at -1')
  end subroutine
end program
