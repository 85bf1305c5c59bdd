! Heat spreads on a periodic plane, and the core of each tile is updated while its ghosts are under way.
! A sine wave keeps its shape and decays by a known factor, so the program can check itself.
program stencil
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halox
  implicit none
  integer, parameter :: nx = 96, ny = 64, steps = 200
  real(real64), parameter :: pi = acos(-1d0), rate = 0.2d0
  real(real64), parameter :: decay = 1 - 4 * rate * (sin(pi / nx)**2 + sin(pi / ny)**2)
  type(hx_context) :: context
  type(hx_grid) :: grid
  type(hx_grid_info) :: tile
  type(hx_field) :: field
  type(hx_overlap) :: parts
  type(hx_request) :: request
  real(real64), pointer :: old(:, :), new(:, :), spare(:, :)
  real(real64) :: error
  integer :: rank, mx, my, step, k

  call MPI_Init()
  call hx_context_create(MPI_COMM_WORLD, context)
  call hx_context_rank(context, rank)
  call hx_grid_create(context, [hx_axis(cells=nx, periodic=1), hx_axis(cells=ny, periodic=1)], grid)
  call hx_grid_describe(grid, tile)
  mx = int(tile%cells(1))
  my = int(tile%cells(2))
  call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE, halo=1, star=1), field)
  call hx_field_describe_overlap(field, parts)

  ! Both have the bounds (0:mx + 1, 0:my + 1).
  call hx_field_allocate(field, old)
  call hx_field_allocate(field, new)
  old(1:mx, 1:my) = wave()

  do step = 1, steps
    call hx_grid_begin(grid, field, old, request)
    call update(parts%core)
    call hx_request_wait(request)
    do k = 1, int(parts%rim_count)
      call update(parts%rim(k))
    end do
    spare => old
    old => new
    new => spare
  end do

  call hx_context_all_reduce(context, HX_SUM, sum(abs(old(1:mx, 1:my) - decay**steps * wave())), error)
  if (rank == 0) print '(a, i0, a, es9.2)', 'After ', steps, ' steps the mean error is', error / (nx * ny)
  if (.not. error < 1d-12 * nx * ny) error stop 'That is more than rounding explains.'

  call hx_field_destroy(field)
  call hx_grid_destroy(grid)
  call hx_context_destroy(context)
  call MPI_Finalize()

contains

  function wave()
    real(real64) :: wave(mx, my)
    integer :: i, j
    do concurrent (i = 1:mx, j = 1:my)
      wave(i, j) = sin(2 * pi * (tile%start(1) + i) / nx) * sin(2 * pi * (tile%start(2) + j) / ny)
    end do
  end function

  subroutine update(box)
    type(hx_box), intent(in) :: box
    integer :: lo(2), hi(2), i, j
    call hx_field_bounds(field, lo, hi, box)
    do j = lo(2), hi(2)
      do i = lo(1), hi(1)
        new(i, j) = old(i, j) + rate * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) - 4 * old(i, j))
      end do
    end do
  end subroutine
end program
