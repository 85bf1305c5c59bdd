program grids
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  integer, parameter :: nx = 7, ny = 9
  type(hx_grid) :: grid
  type(hx_grid_info) :: tile

  call start()
  call hx_grid_create(world, [hx_axis(cells=nx, periodic=1), hx_axis(cells=ny, periodic=1)], grid)
  call hx_grid_describe(grid, tile)
  call owned_memory()
  call every_type()
  call hx_grid_destroy(grid)
  call c_order()
  call empty_tiles()
  call finish()

contains

  ! The number of the cell at the subscripts i and j.
  integer function cell(i, j)
    integer, intent(in) :: i, j
    cell = modulo(int(tile%start(1)) + i - 1, nx) + nx * modulo(int(tile%start(2)) + j - 1, ny)
  end function

  subroutine owned_memory()
    type(hx_field) :: field
    type(hx_field_spec) :: spec
    type(hx_field_info) :: info
    type(hx_request) :: request
    real(real64), pointer :: u(:, :, :, :)
    real(real64) :: global(3, nx, ny, 2)
    integer :: n(2), lo(2), hi(2), c, i, j, b
    n = int(tile%cells(:2))
    spec = hx_field_spec(type=HX_DOUBLE, components=3, batch=2)
    spec%axes(1) = hx_field_axis(halo=[2, 1], allocated=n(1) + 5)
    spec%axes(2)%halo = [0, 3]
    call hx_field_create(grid, spec, field)
    call hx_field_allocate(field, u)
    call check(all(lbound(u) == [1, -1, 1, 1]) .and. all(ubound(u) == [3, n(1) + 3, n(2) + 3, 2]), 'bounds')
    call hx_field_describe(field, info)
    call hx_field_bounds(field, lo, hi, info%own)
    call check(all(lo == 1) .and. all(hi == n), 'the own box')

    u(:, 1:n(1), 1:n(2), :) = reshape([((((c + 3 * cell(i, j) + 3 * nx * ny * b, c = 0, 2), i = 1, n(1)), &
                                        j = 1, n(2)), b = 0, 1)], [3, n, 2])
    call hx_grid_begin(grid, field, u, request)
    call hx_request_wait(request)
    do j = 1, n(2) + 3
      do i = -1, n(1) + 1
        call check(all(u(:, i, j, 2) == [0, 1, 2] + 3 * cell(i, j) + 3 * nx * ny), 'ghosts')
      end do
    end do
    call check(all(u(:, n(1) + 2:, :, :) == 0), 'padding')

    call hx_field_gather(field, 0, u, global)
    if (me == 0) call check(all(global == reshape([(i, i = 0, size(global) - 1)], shape(global))), 'gather')
    global = -4
    call hx_field_scatter(field, 0, global, u)
    call check(all(u(:, 1:n(1), 1:n(2), :) == -4) .and. all(u(:, 0, :, :) >= 0), 'scatter')
    call hx_field_free(field, u)
    call check(.not. associated(u), 'free')
    call hx_field_destroy(field)
  end subroutine

  subroutine every_type()
    integer, parameter :: types(6) = [HX_FLOAT, HX_DOUBLE, HX_FLOAT_COMPLEX, HX_DOUBLE_COMPLEX, HX_INT32, HX_INT64]
    type(hx_field) :: f(6)
    real(real32), allocatable, target :: a(:, :)
    real(real64), allocatable, target :: b(:, :)
    complex(real32), allocatable, target :: c(:, :)
    complex(real64), allocatable, target :: d(:, :)
    integer(int32), allocatable, target :: e(:, :)
    integer(int64), allocatable, target :: g(:, :)
    integer, allocatable :: right(:, :)
    integer :: lo(2), hi(2), i, j, total
    do i = 1, 6
      call hx_field_create(grid, hx_field_spec(type=types(i), halo=1), f(i))
    end do
    call hx_field_bounds(f(1), lo, hi)
    call check(all(lo == 0) .and. all(hi == tile%cells(:2) + 1), 'bounds for allocating')
    allocate (right(0:hi(1), 0:hi(2)), e(0:hi(1), 0:hi(2)), source=-1)
    right(:, :) = reshape([((cell(i, j), i = 0, hi(1)), j = 0, hi(2))], hi + 1)
    e(1:hi(1) - 1, 1:hi(2) - 1) = right(1:hi(1) - 1, 1:hi(2) - 1)
    allocate (a, source=real(e, real32))
    allocate (b, source=real(e, real64))
    allocate (c, source=cmplx(e, -e, real32))
    allocate (d, source=cmplx(e, -e, real64))
    allocate (g, source=int(e, int64))
    call hx_grid_exchange(grid, [hx_array(f(1), a), hx_array(f(2), b), hx_array(f(3), c), hx_array(f(4), d), &
                                 hx_array(f(5), e), hx_array(f(6), g)])
    call check(all(a == right) .and. all(b == right) .and. all(e == right) .and. all(g == right), 'six arrays')
    call check(all(c == cmplx(right, -right, real32)) .and. all(d == cmplx(right, -right, real64)), 'complex')

    right = 1
    call hx_grid_exchange_reverse(grid, HX_SUM, f(5), right)
    call hx_context_all_reduce(world, HX_SUM, sum(right(1:hi(1) - 1, 1:hi(2) - 1)) - size(right), total)
    call check(total == 0, 'every ghost is added once')
    do i = 1, 6
      call hx_field_destroy(f(i))
    end do
  end subroutine

  subroutine c_order()
    type(hx_field) :: field
    integer, pointer :: u(:, :)
    call hx_grid_create(world, [hx_axis(cells=2 * ranks), hx_axis(cells=5, tiles=1, periodic=1)], grid, &
                        hx_grid_options(fortran_order=0))
    call hx_field_create(grid, hx_field_spec(type=HX_INT32, halo=1), field)
    call hx_field_allocate(field, u)
    call check(all(ubound(u) == [6, 3]), 'C order reverses the subscripts')
    u(1:5, 1) = [1, 2, 3, 4, 5]
    call hx_grid_exchange(grid, field, u, width=1)
    call check(all(u(:, 1) == [5, 1, 2, 3, 4, 5, 1]), 'ghosts in C order')
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
  end subroutine

  subroutine empty_tiles()
    type(hx_field) :: field
    real, pointer :: u(:)
    call hx_grid_create(world, [hx_axis(cells=1, periodic=1, tiles=ranks)], grid)
    call hx_field_create(grid, hx_field_spec(type=HX_FLOAT, halo=1), field)
    call hx_field_allocate(field, u)
    call check(size(u) == merge(3, 0, me == 0), 'an empty tile has no elements')
    if (me == 0) u(1) = 8
    call hx_grid_exchange(grid, field, u)
    call check(all(u == 8), 'one cell')
    call hx_field_free(field, u)
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
  end subroutine
end program
