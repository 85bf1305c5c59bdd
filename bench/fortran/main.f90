! Times one exchange from Fortran and from C: the same grid, field and array, in alternating turns.
! usage: halox-bench-fortran [--quick]
program main
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use halox
  implicit none

  interface
    integer(c_int) function exchange_from_c(grid, field, data, repeats) bind(C)
      import
      type(c_ptr), value :: grid, field, data
      integer(c_int), value :: repeats
    end function
  end interface

  integer, parameter :: edges(5) = [4, 8, 16, 32, 64]
  type(hx_context) :: context
  character(16) :: option
  integer :: rank, ranks, turns, k

  call MPI_Init()
  call get_command_argument(1, option)
  if (option /= '' .and. option /= '--quick') error stop 'usage: halox-bench-fortran [--quick]'
  turns = merge(3, 401, option == '--quick')
  call hx_context_create(MPI_COMM_WORLD, context)
  call hx_context_rank(context, rank)
  call hx_context_size(context, ranks)
  if (rank == 0) then
    print '(a, i0, a, i0, a)', 'Periodic cubes of doubles, halo 1, on ', ranks, ' ranks. Medians of ', turns, ' turns.'
    print '(a6, 3a14)', 'edge', 'C (us)', 'Fortran (us)', 'Fortran / C'
  end if
  do k = 1, size(edges)
    call compare(edges(k))
  end do
  call hx_context_destroy(context)
  call MPI_Finalize()

contains

  subroutine compare(n)
    integer, intent(in) :: n
    type(hx_grid) :: grid
    type(hx_field) :: field
    real(c_double), allocatable, target :: u(:, :, :)
    real(c_double) :: times(0:turns, 0:1), began
    integer :: repeats, turn, side, language, i
    call hx_grid_create(context, [hx_axis(cells=n, periodic=1, tiles=1), hx_axis(cells=n, periodic=1, tiles=1), &
                                  hx_axis(cells=n * ranks, periodic=1)], grid)
    call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE, halo=1), field)
    allocate (u(0:n + 1, 0:n + 1, 0:n + 1), source=real(rank, c_double))
    repeats = 2048 / n
    if (option == '--quick') repeats = 2

    ! Turn 0 warms up.
    do turn = 0, turns
      do side = 0, 1
        language = mod(turn + side, 2)
        u(1, 1, 0) = -1
        call MPI_Barrier(MPI_COMM_WORLD)
        began = MPI_Wtime()
        if (language == 0) then
          if (exchange_from_c(grid%ptr, field%ptr, c_loc(u), repeats) /= HX_OK) error stop 'the exchange failed'
        else
          do i = 1, repeats
            call hx_grid_exchange(grid, field, u)
          end do
        end if
        call hx_context_all_reduce(context, HX_MAX, (MPI_Wtime() - began) * 1d6 / repeats, times(turn, language))
        if (u(1, 1, 0) /= modulo(rank - 1, ranks)) error stop 'a ghost is wrong'
      end do
    end do
    if (rank == 0) then
      print '(i6, 3f14.3)', n, median(times(1:, 0)), median(times(1:, 1)), median(times(1:, 1) / times(1:, 0))
    end if
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
  end subroutine

  real(c_double) function median(values)
    real(c_double), intent(in) :: values(:)
    integer :: i
    median = minval(values, [(2 * count(values <= values(i)) > size(values), i = 1, size(values))])
  end function
end program
