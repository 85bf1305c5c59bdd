program main
  use mpi_f08
  use halox
  implicit none
  type(hx_context) :: context
  integer :: rank, got(2)

  call MPI_Init()
  call hx_context_create(MPI_COMM_WORLD, context)
  call hx_context_rank(context, rank)
  got = -1
  call hx_context_all_gather(context, rank, got)
  if (any(got /= [0, 1])) error stop 'expected the ranks 0 and 1'
  call hx_context_destroy(context)
  call MPI_Finalize()
end program
