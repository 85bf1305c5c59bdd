! A section given to a split-phase call is exchanged in place or refused. A copy would leave stale ghosts.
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
  call hx_field_destroy(field)
  call hx_grid_destroy(grid)
  call finish()

contains

  subroutine begin_below(line)
    real, target, intent(inout) :: line(:)
    call hx_grid_begin(grid, field, line, request, status=status)
  end subroutine
end program
