program tiles
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  integer, parameter :: nx = 6, ny = 4
  type :: block
    real(real64), pointer :: u(:, :) => null()
  end type
  type(hx_axis) :: axes(2)
  type(hx_seam), target :: fold, cube(HX_CUBE_SEAMS)
  type(hx_tile) :: all_tiles(4)
  type(hx_tile), allocatable :: mine(:)
  type(hx_grid) :: grid
  type(hx_field) :: field, upwind
  type(hx_field), allocatable :: views(:)
  type(block), allocatable :: blocks(:)
  type(hx_request) :: request
  real(real64), pointer :: memory(:)
  integer :: t, status, owners(2), numbers(2)

  call start()
  axes = [hx_axis(cells=nx, periodic=1), hx_axis(cells=ny)]
  all_tiles = [box(0, 4, 0), box(2, 6, 2), box(4, 6, 0), box(0, 2, 2)]
  mine = pack(all_tiles, mod([0, 0, 1, 1], ranks) == me)
  call hx_seams_north_fold(axes, 0, 1, HX_PIVOT_F, fold)
  call hx_grid_create_from_tiles(world, axes, mine, grid, hx_tile_options(seam_count=1, seams=c_loc(fold)))
  call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE, halo=1), field)
  call hx_field_allocate(field, memory)
  allocate (views(size(mine)), blocks(size(mine)))

  call fill(field)
  call hx_grid_begin(grid, [(hx_array(views(t), blocks(t)%u), t = 1, size(mine))], request)
  call hx_request_wait(request)
  call compare(0, 1)

  call hx_field_create_part(field, low_x(), upwind)
  call fill(upwind)
  call hx_grid_exchange(grid, [(hx_array(views(t), blocks(t)%u), t = 1, size(mine))])
  call compare(1, 0)
  call hx_grid_exchange_adjoint(grid, [(hx_array(views(t), blocks(t)%u), t = 1, size(mine))])
  call check(all([(all(blocks(t)%u(0, 1:2) == 0), t = 1, size(mine))]), 'the adjoint empties the ghosts')

  call hx_grid_compute_owners(grid, 0, [5, 3, 0, 2], owners, numbers)
  call check(all(owners == [0, mod(1, ranks)]) .and. all(numbers == [1, merge(3, 1, ranks == 1)]), 'owners')

  call hx_seams_cubed_sphere([hx_axis(cells=3), hx_axis(cells=3)], 0, 1, cube)
  call check(all(cube(1:4)%from_panel == [1, 2, 4, 5]), 'the neighbours of the first panel')
  call hx_seams_cubed_sphere([hx_axis(cells=3), hx_axis(cells=3)], 0, 1, cube(:5), status)
  call check_refused(status, 'seams has 5 values, expected at least 24')

  call hx_field_free(field, memory)
  call hx_field_destroy(upwind)
  call hx_field_destroy(field)
  call hx_grid_destroy(grid)
  call finish()

contains

  type(hx_tile) function box(x0, x1, y0)
    integer, intent(in) :: x0, x1, y0
    box%cells%begin(:2) = [x0, y0]
    box%cells%end(:2) = [x1, y0 + 2]
  end function

  type(hx_part) function low_x()
    low_x%reach(:, 1) = [1, 0]
  end function

  ! What the subscripts i and j of tile t stand for.
  real(real64) function cell(t, i, j)
    integer, intent(in) :: t, i, j
    integer :: x, y
    x = int(mine(t)%cells%begin(1)) + i - 1
    y = int(mine(t)%cells%begin(2)) + j - 1
    cell = 10 * y + modulo(x, nx)
    if (y == ny) cell = 10 * (ny - 1) + modulo(nx - 1 - x, nx)
    if (y < 0) cell = -1
  end function

  subroutine fill(of)
    type(hx_field), intent(in) :: of
    integer :: t, i, j, n
    do t = 1, size(mine)
      call hx_field_on_tile(of, t - 1, views(t))
      call hx_field_point(views(t), memory, blocks(t)%u)
      n = int(mine(t)%cells%end(1) - mine(t)%cells%begin(1))
      call check(all(lbound(blocks(t)%u) == 0) .and. all(ubound(blocks(t)%u) == [n + 1, 3]), 'bounds')
      blocks(t)%u = -1
      blocks(t)%u(1:n, 1:2) = reshape([((cell(t, i, j), i = 1, n), j = 1, 2)], [n, 2])
    end do
  end subroutine

  ! The rows from first on, and so many ghosts on the high sides, have been filled.
  subroutine compare(first, high)
    integer, intent(in) :: first, high
    integer :: t, i, j
    logical :: filled
    do t = 1, size(mine)
      do j = 0, 3
        do i = 0, ubound(blocks(t)%u, 1)
          filled = j >= first .and. j <= 2 + high .and. i < ubound(blocks(t)%u, 1) + high
          call check(blocks(t)%u(i, j) == merge(cell(t, i, j), -1.0_real64, filled), 'ghosts')
        end do
      end do
    end do
  end subroutine
end program
