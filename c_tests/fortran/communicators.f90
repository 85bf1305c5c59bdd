! Pairs of ranks exchange side by side, on communicators of both of MPI's modules.
program communicators
  use halox
  use harness
  implicit none

  call start()
  call with_mpi()
  call with_mpi_f08()
  call finish()

contains

  subroutine with_mpi()
    use mpi
    type(hx_context) :: context
    integer :: pair, error, status
    call MPI_Comm_split(MPI_COMM_WORLD, me / 2, me, pair, error)
    call hx_context_create(pair, context, hx_context_options(timeout=50))
    call exchange(context)
    call hx_context_attach(pair, context)
    call exchange(context)
    call MPI_Comm_free(pair, error)
    call hx_context_create(MPI_COMM_NULL, context, status=status)
    call check_refused(status, 'communicator')
  end subroutine

  subroutine with_mpi_f08()
    use mpi_f08
    type(hx_context) :: context
    type(hx_block) :: block
    type(MPI_Comm) :: pair, own
    integer :: status, members
    call MPI_Comm_split(MPI_COMM_WORLD, me / 2, me, pair)
    call hx_context_create(pair, context)
    call hx_block_create(context, block)
    call hx_block_comm(block, own)
    call MPI_Comm_size(own, members)
    call check(members == 2, 'the communicator of a block')
    call hx_block_destroy(block)
    call exchange(context)
    call hx_context_attach(pair, context)
    call exchange(context)
    call MPI_Comm_free(pair)
    call hx_context_create(MPI_COMM_NULL, context, status=status)
    call check_refused(status, 'communicator')
  end subroutine

  subroutine exchange(context)
    type(hx_context), intent(inout) :: context
    type(hx_grid) :: grid
    type(hx_field) :: field
    integer :: line(0:5), right(0:5)
    right = merge([7, 0, 1, 2, 3, 4], [3, 4, 5, 6, 7, 0], mod(me, 2) == 0) + 100 * (me / 2)
    line = [-1, right(1:4), -1]
    call hx_grid_create(context, [hx_axis(cells=8, periodic=1)], grid)
    call hx_field_create(grid, hx_field_spec(type=HX_INT32, halo=1), field)
    call hx_grid_exchange(grid, field, line)
    call check(all(line == right), 'the ghosts of a pair')
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
    call hx_context_destroy(context)
  end subroutine
end program
