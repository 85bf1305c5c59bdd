#ifdef HALOX_HAS_MPI
// A communicator of the block's ranks for the application's own use, which lasts as long as the block.
// Collective over the block on the first call.
static inline hx_status hx_block_comm(hx_block *block, MPI_Comm *comm) {
  int handle = 0;
  hx_status status = hx_block_comm_fortran(block, comm ? &handle : (int *)0);
  if (status == HX_OK) *comm = HALOX_COMM_FROM_INT(handle);
  return status;
}
#endif
