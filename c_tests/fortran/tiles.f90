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

  call move_and_restart()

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

  ! Onto balanced tiles, through a file, and onto one rank.
  subroutine move_and_restart()
    type(hx_grid) :: balanced
    type(hx_grid_info) :: info
    type(hx_field) :: bare, view
    type(hx_transfer) :: transfer
    type(hx_tile), allocatable :: dealt(:)
    type(hx_grid_array), allocatable :: targets(:)
    real(real64), pointer :: moved(:), u(:, :)
    real(real64) :: global(nx, ny)
    character(40) :: mode, path
    integer :: i, j
    call fill(field)
    call hx_grid_create_balanced(grid, [(1d0, t = 1, size(mine))], balanced)
    call hx_grid_describe(balanced, info)
    allocate (dealt(info%tile_count), targets(info%tile_count))
    call hx_grid_list_tiles(balanced, dealt)
    call check(abs(size(dealt) - 4d0 / ranks) < 1 .and. all(dealt%cells%end(2) - dealt%cells%begin(2) == 2), 'balance')
    call hx_field_create(balanced, hx_field_spec(type=HX_DOUBLE), bare)
    call hx_field_allocate(bare, moved)
    do t = 1, size(dealt)
      call hx_field_on_tile(bare, t - 1, view)
      call hx_field_point(view, moved, u)
      targets(t) = hx_array(view, u)
    end do
    call hx_transfer_create(field, bare, transfer)
    call hx_transfer_exchange(transfer, HX_REPLACE, targets, targets, status)
    call check_refused(status, 'views of its field')
    call hx_transfer_begin(transfer, HX_SUM, [(hx_array(views(t), blocks(t)%u), t = 1, size(mine))], targets, request)
    call hx_request_wait(request)
    call get_environment_variable('TEST_MODE', mode)
    write (path, '(3a, i0, a)') 'tiles-', trim(mode), '-', ranks, '.nc'
    call hx_grid_save(balanced, path, ['depth  '], targets)
    memory = 0
    call hx_grid_load(grid, path, ['depth'], [(hx_array(views(t), blocks(t)%u), t = 1, size(mine))])
    call hx_field_gather(field, 0, memory, global)
    if (me == 0) call check(all(global == reshape([((10 * j + i, i = 0, nx - 1), j = 0, ny - 1)], [nx, ny])), 'restart')
    call hx_transfer_destroy(transfer)
    call hx_field_destroy(bare)
    call hx_grid_destroy(balanced)
  end subroutine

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
