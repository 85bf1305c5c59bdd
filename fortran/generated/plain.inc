! Generated from halox.h by `cargo run -p halox-interfaces`.

subroutine block_create_1(context, block, grid, shape, status)
  type(hx_context), intent(in) :: context
  type(hx_triple), intent(in), optional :: grid
  type(hx_triple), intent(in), optional :: shape
  type(hx_block), intent(inout) :: block
  integer, intent(out), optional :: status
  type(hx_triple) :: c_grid
  type(hx_triple) :: c_shape
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  if (present(grid)) c_grid = grid
  if (present(shape)) c_shape = shape
  code = raw_block_create(context%ptr, c_grid, c_shape, block%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_block_create', status)
end subroutine

subroutine block_destroy_1(block, status)
  type(hx_block), intent(inout) :: block
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_block_destroy(block%ptr)
  if (code == HX_OK) then
    block = hx_block()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_block_destroy', status)
end subroutine

subroutine block_describe_1(block, info, status)
  type(hx_block), intent(in) :: block
  type(hx_block_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_block_describe(block%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_block_describe', status)
end subroutine

subroutine block_comm_fortran_1(block, comm, status)
  type(hx_block), intent(in) :: block
  integer, intent(inout) :: comm
  integer, intent(out), optional :: status
  integer(c_int) :: c_comm
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_comm = 0
  code = raw_block_comm_fortran(block%ptr, c_comm)
  if (code == HX_OK) then
    comm = c_comm
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_block_comm_fortran', status)
end subroutine

subroutine block_neighbor_1(shape, position, south, east, rank, status)
  type(hx_triple), intent(in) :: shape
  type(hx_triple), intent(in) :: position
  integer, intent(in) :: south
  integer, intent(in) :: east
  integer, intent(inout) :: rank
  integer, intent(out), optional :: status
  integer(c_int) :: c_south
  integer(c_int) :: c_east
  integer(c_int) :: c_rank
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_south = as_c_int(south)
  c_east = as_c_int(east)
  c_rank = 0
  code = raw_block_neighbor(shape, position, c_south, c_east, c_rank)
  if (code == HX_OK) then
    rank = c_rank
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_block_neighbor', status)
end subroutine

subroutine border_create_1(block, layer, border, options, status)
  type(hx_block), intent(in) :: block
  type(hx_layer), intent(in) :: layer
  type(hx_border_options), intent(in), optional :: options
  type(hx_border), intent(inout) :: border
  integer, intent(out), optional :: status
  type(hx_border_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  if (present(options)) c_options = options
  code = raw_border_create(block%ptr, layer, c_options, border%ptr)
  if (code == HX_OK) then
    border%layout = layer_layout(layer)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_create', status)
end subroutine

subroutine border_destroy_1(border, status)
  type(hx_border), intent(inout) :: border
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_border_destroy(border%ptr)
  if (code == HX_OK) then
    border = hx_border()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_destroy', status)
end subroutine

subroutine border_count_mpi_requests_1(border, count, status)
  type(hx_border), intent(in) :: border
  integer(c_int32_t), intent(inout) :: count
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 0
  code = raw_border_count_mpi_requests(border%ptr, c_count)
  if (code == HX_OK) then
    call narrow(c_count, count, 'count', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_count_mpi_requests', status)
end subroutine

subroutine border_count_mpi_requests_2(border, count, status)
  type(hx_border), intent(in) :: border
  integer(c_int64_t), intent(inout) :: count
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 0
  code = raw_border_count_mpi_requests(border%ptr, c_count)
  if (code == HX_OK) then
    count = c_count
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_count_mpi_requests', status)
end subroutine

subroutine border_set_name_1(border, name, status)
  type(hx_border), intent(in) :: border
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_border_set_name(border%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_set_name', status)
end subroutine

subroutine border_statistics_1(border, statistics, status)
  type(hx_border), intent(in) :: border
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_border_statistics(border%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_statistics', status)
end subroutine

subroutine publisher_save_1(publisher, path, format, time, status)
  type(hx_publisher), intent(in) :: publisher
  character(*), intent(in) :: path
  integer, intent(in) :: format
  real(c_double), intent(in) :: time
  integer, intent(out), optional :: status
  integer(c_int) :: c_format
  real(c_double) :: c_time
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_format = as_c_int(format)
  c_time = time
  code = raw_publisher_save(publisher%ptr, trim(path) // c_null_char, c_format, c_time)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_save', status)
end subroutine

subroutine publisher_load_1(publisher, path, format, status)
  type(hx_publisher), intent(in) :: publisher
  character(*), intent(in) :: path
  integer, intent(in) :: format
  integer, intent(out), optional :: status
  integer(c_int) :: c_format
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_format = as_c_int(format)
  code = raw_publisher_load(publisher%ptr, trim(path) // c_null_char, c_format)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_load', status)
end subroutine

subroutine context_thread_level_1(context, level, status)
  type(hx_context), intent(in) :: context
  integer, intent(inout) :: level
  integer, intent(out), optional :: status
  integer(c_int) :: c_level
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_level = 0
  code = raw_context_thread_level(context%ptr, c_level)
  if (code == HX_OK) then
    level = c_level
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_thread_level', status)
end subroutine

subroutine context_barrier_1(context, status)
  type(hx_context), intent(in) :: context
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_context_barrier(context%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_barrier', status)
end subroutine

subroutine context_neighbor_1(context, steps, rank, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: steps
  integer, intent(inout) :: rank
  integer, intent(out), optional :: status
  integer(c_int) :: c_steps
  integer(c_int) :: c_rank
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_steps = as_c_int(steps)
  c_rank = 0
  code = raw_context_neighbor(context%ptr, c_steps, c_rank)
  if (code == HX_OK) then
    rank = c_rank
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_neighbor', status)
end subroutine

subroutine context_create_fortran_1(comm, context, options, status)
  integer, intent(in) :: comm
  type(hx_context_options), intent(in), optional :: options
  type(hx_context), intent(inout) :: context
  integer, intent(out), optional :: status
  integer(c_int) :: c_comm
  type(hx_context_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_comm = as_c_int(comm)
  if (present(options)) c_options = options
  code = raw_context_create_fortran(c_comm, c_options, context%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_create_fortran', status)
end subroutine

subroutine context_attach_fortran_1(comm, context, status)
  integer, intent(in) :: comm
  type(hx_context), intent(inout) :: context
  integer, intent(out), optional :: status
  integer(c_int) :: c_comm
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_comm = as_c_int(comm)
  code = raw_context_attach_fortran(c_comm, context%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_attach_fortran', status)
end subroutine

subroutine context_create_serial_1(context, status)
  type(hx_context), intent(inout) :: context
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_context_create_serial(context%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_create_serial', status)
end subroutine

subroutine context_destroy_1(context, status)
  type(hx_context), intent(inout) :: context
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_context_destroy(context%ptr)
  if (code == HX_OK) then
    context = hx_context()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_destroy', status)
end subroutine

subroutine context_rank_1(context, rank, status)
  type(hx_context), intent(in) :: context
  integer, intent(inout) :: rank
  integer, intent(out), optional :: status
  integer(c_int) :: c_rank
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_rank = 0
  code = raw_context_rank(context%ptr, c_rank)
  if (code == HX_OK) then
    rank = c_rank
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_rank', status)
end subroutine

subroutine context_size_1(context, size, status)
  type(hx_context), intent(in) :: context
  integer, intent(inout) :: size
  integer, intent(out), optional :: status
  integer(c_int) :: c_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = 0
  code = raw_context_size(context%ptr, c_size)
  if (code == HX_OK) then
    size = c_size
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_size', status)
end subroutine

subroutine context_set_parallel_for_1(context, parallel_for, user, status)
  type(hx_context), intent(in) :: context
  procedure(hx_parallel_for), optional :: parallel_for
  type(c_ptr), intent(in), optional :: user
  integer, intent(out), optional :: status
  type(c_funptr) :: c_parallel_for
  type(c_ptr) :: c_user
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_parallel_for = c_null_funptr
  if (present(parallel_for)) c_parallel_for = c_funloc(parallel_for)
  c_user = c_null_ptr
  if (present(user)) c_user = user
  code = raw_context_set_parallel_for(context%ptr, c_parallel_for, c_user)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_set_parallel_for', status)
end subroutine

subroutine context_set_interrupt_1(context, interrupted, user, status)
  type(hx_context), intent(in) :: context
  procedure(hx_interrupted), optional :: interrupted
  type(c_ptr), intent(in), optional :: user
  integer, intent(out), optional :: status
  type(c_funptr) :: c_interrupted
  type(c_ptr) :: c_user
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_interrupted = c_null_funptr
  if (present(interrupted)) c_interrupted = c_funloc(interrupted)
  c_user = c_null_ptr
  if (present(user)) c_user = user
  code = raw_context_set_interrupt(context%ptr, c_interrupted, c_user)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_set_interrupt', status)
end subroutine

subroutine distribution_create_block_1(context, size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  code = raw_distribution_create_block(context%ptr, c_size, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_block', status)
end subroutine

subroutine distribution_create_block_2(context, size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  code = raw_distribution_create_block(context%ptr, c_size, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_block', status)
end subroutine

subroutine distribution_create_cyclic_1(context, size, chunk, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: chunk
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_chunk
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_chunk = chunk
  code = raw_distribution_create_cyclic(context%ptr, c_size, c_chunk, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_cyclic', status)
end subroutine

subroutine distribution_create_cyclic_2(context, size, chunk, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: chunk
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_chunk
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_chunk = chunk
  code = raw_distribution_create_cyclic(context%ptr, c_size, c_chunk, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_cyclic', status)
end subroutine

subroutine distribution_create_cyclic_3(context, size, chunk, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: chunk
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_chunk
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_chunk = chunk
  code = raw_distribution_create_cyclic(context%ptr, c_size, c_chunk, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_cyclic', status)
end subroutine

subroutine distribution_create_cyclic_4(context, size, chunk, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: chunk
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_chunk
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_chunk = chunk
  code = raw_distribution_create_cyclic(context%ptr, c_size, c_chunk, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_cyclic', status)
end subroutine

subroutine distribution_create_from_sizes_1(context, size, sizes, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: sizes(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(sizes, 1, int64), c_int64_t)
  n_sizes = ubound(sizes, 1, int64)
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_distribution_create_from_sizes(context%ptr, c_size, c_count, c_sizes, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_sizes', status)
end subroutine

subroutine distribution_create_from_sizes_2(context, size, sizes, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: sizes(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(sizes, 1, int64), c_int64_t)
  code = raw_distribution_create_from_sizes(context%ptr, c_size, c_count, sizes, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_sizes', status)
end subroutine

subroutine distribution_create_from_sizes_3(context, size, sizes, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: sizes(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(sizes, 1, int64), c_int64_t)
  n_sizes = ubound(sizes, 1, int64)
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_distribution_create_from_sizes(context%ptr, c_size, c_count, c_sizes, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_sizes', status)
end subroutine

subroutine distribution_create_from_sizes_4(context, size, sizes, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: sizes(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(sizes, 1, int64), c_int64_t)
  code = raw_distribution_create_from_sizes(context%ptr, c_size, c_count, sizes, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_sizes', status)
end subroutine

subroutine distribution_create_from_own_size_1(context, size, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_local_size = local_size
  code = raw_distribution_create_from_own_size(context%ptr, c_size, c_local_size, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_size', status)
end subroutine

subroutine distribution_create_from_own_size_2(context, size, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_local_size = local_size
  code = raw_distribution_create_from_own_size(context%ptr, c_size, c_local_size, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_size', status)
end subroutine

subroutine distribution_create_from_own_size_3(context, size, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_local_size = local_size
  code = raw_distribution_create_from_own_size(context%ptr, c_size, c_local_size, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_size', status)
end subroutine

subroutine distribution_create_from_own_size_4(context, size, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_local_size = local_size
  code = raw_distribution_create_from_own_size(context%ptr, c_size, c_local_size, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_size', status)
end subroutine

subroutine distribution_create_from_own_range_1(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: first
  integer(c_int32_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_2(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: first
  integer(c_int64_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_3(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: first
  integer(c_int32_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_4(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: first
  integer(c_int64_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_5(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: first
  integer(c_int32_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_6(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: first
  integer(c_int64_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_7(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: first
  integer(c_int32_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_range_8(context, size, first, local_size, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: first
  integer(c_int64_t), intent(in) :: local_size
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_first
  integer(c_int64_t) :: c_local_size
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_first = first
  c_local_size = local_size
  code = raw_distribution_create_from_own_range(context%ptr, c_size, c_first, c_local_size, &
      distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_range', status)
end subroutine

subroutine distribution_create_from_own_weight_1(context, size, weight, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  real(c_float), intent(in) :: weight
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  real(c_float) :: c_weight
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_weight = weight
  code = raw_distribution_create_from_own_weight(context%ptr, c_size, c_weight, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_weight', status)
end subroutine

subroutine distribution_create_from_own_weight_2(context, size, weight, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  real(c_float), intent(in) :: weight
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  real(c_float) :: c_weight
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_weight = weight
  code = raw_distribution_create_from_own_weight(context%ptr, c_size, c_weight, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_from_own_weight', status)
end subroutine

subroutine distribution_create_general_1(context, size, globals, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: globals(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_globals(:)
  integer(int64) :: n_globals
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(globals, 1, int64), c_int64_t)
  n_globals = ubound(globals, 1, int64)
  if (holds(ubound(globals, 1, int64), n_globals, 'globals', ok)) then
    allocate (c_globals(n_globals))
    c_globals(:) = globals(:n_globals)
  end if
  code = raw_distribution_create_general(context%ptr, c_size, c_count, c_globals, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_general', status)
end subroutine

subroutine distribution_create_general_2(context, size, globals, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: globals(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(globals, 1, int64), c_int64_t)
  code = raw_distribution_create_general(context%ptr, c_size, c_count, globals, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_general', status)
end subroutine

subroutine distribution_create_general_3(context, size, globals, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int32_t), intent(in) :: globals(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_globals(:)
  integer(int64) :: n_globals
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(globals, 1, int64), c_int64_t)
  n_globals = ubound(globals, 1, int64)
  if (holds(ubound(globals, 1, int64), n_globals, 'globals', ok)) then
    allocate (c_globals(n_globals))
    c_globals(:) = globals(:n_globals)
  end if
  code = raw_distribution_create_general(context%ptr, c_size, c_count, c_globals, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_general', status)
end subroutine

subroutine distribution_create_general_4(context, size, globals, distribution, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: size
  integer(c_int64_t), intent(in) :: globals(:)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_size = size
  c_count = int(ubound(globals, 1, int64), c_int64_t)
  code = raw_distribution_create_general(context%ptr, c_size, c_count, globals, distribution%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_create_general', status)
end subroutine

subroutine distribution_destroy_1(distribution, status)
  type(hx_distribution), intent(inout) :: distribution
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_distribution_destroy(distribution%ptr)
  if (code == HX_OK) then
    distribution = hx_distribution()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_destroy', status)
end subroutine

subroutine distribution_describe_1(distribution, info, status)
  type(hx_distribution), intent(in) :: distribution
  type(hx_distribution_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_distribution_describe(distribution%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_describe', status)
end subroutine

subroutine distribution_to_local_1(distribution, global, local, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: global
  integer(c_int32_t), intent(inout) :: local
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_global
  integer(c_int64_t) :: c_local
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_global = global
  c_local = 0
  code = raw_distribution_to_local(distribution%ptr, c_global, c_local)
  if (code == HX_OK) then
    call narrow(c_local, local, 'local', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_local', status)
end subroutine

subroutine distribution_to_local_2(distribution, global, local, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: global
  integer(c_int64_t), intent(inout) :: local
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_global
  integer(c_int64_t) :: c_local
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_global = global
  c_local = 0
  code = raw_distribution_to_local(distribution%ptr, c_global, c_local)
  if (code == HX_OK) then
    local = c_local
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_local', status)
end subroutine

subroutine distribution_to_local_3(distribution, global, local, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: global
  integer(c_int32_t), intent(inout) :: local
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_global
  integer(c_int64_t) :: c_local
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_global = global
  c_local = 0
  code = raw_distribution_to_local(distribution%ptr, c_global, c_local)
  if (code == HX_OK) then
    call narrow(c_local, local, 'local', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_local', status)
end subroutine

subroutine distribution_to_local_4(distribution, global, local, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: global
  integer(c_int64_t), intent(inout) :: local
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_global
  integer(c_int64_t) :: c_local
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_global = global
  c_local = 0
  code = raw_distribution_to_local(distribution%ptr, c_global, c_local)
  if (code == HX_OK) then
    local = c_local
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_local', status)
end subroutine

subroutine distribution_to_global_1(distribution, local, global, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: local
  integer(c_int32_t), intent(inout) :: global
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_local
  integer(c_int64_t) :: c_global
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_local = local
  c_global = 0
  code = raw_distribution_to_global(distribution%ptr, c_local, c_global)
  if (code == HX_OK) then
    call narrow(c_global, global, 'global', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_global', status)
end subroutine

subroutine distribution_to_global_2(distribution, local, global, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: local
  integer(c_int64_t), intent(inout) :: global
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_local
  integer(c_int64_t) :: c_global
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_local = local
  c_global = 0
  code = raw_distribution_to_global(distribution%ptr, c_local, c_global)
  if (code == HX_OK) then
    global = c_global
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_global', status)
end subroutine

subroutine distribution_to_global_3(distribution, local, global, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: local
  integer(c_int32_t), intent(inout) :: global
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_local
  integer(c_int64_t) :: c_global
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_local = local
  c_global = 0
  code = raw_distribution_to_global(distribution%ptr, c_local, c_global)
  if (code == HX_OK) then
    call narrow(c_global, global, 'global', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_global', status)
end subroutine

subroutine distribution_to_global_4(distribution, local, global, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: local
  integer(c_int64_t), intent(inout) :: global
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_local
  integer(c_int64_t) :: c_global
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_local = local
  c_global = 0
  code = raw_distribution_to_global(distribution%ptr, c_local, c_global)
  if (code == HX_OK) then
    global = c_global
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_to_global', status)
end subroutine

subroutine distribution_compute_owners_1(distribution, globals, owners, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: globals(:)
  integer(c_int), intent(inout) :: owners(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_globals(:)
  integer(int64) :: n_globals
  integer(c_int), allocatable :: c_owners(:)
  integer(int64) :: n_owners
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(globals, 1, int64), c_int64_t)
  n_globals = ubound(globals, 1, int64)
  if (holds(ubound(globals, 1, int64), n_globals, 'globals', ok)) then
    allocate (c_globals(n_globals))
    c_globals(:) = globals(:n_globals)
  end if
  n_owners = c_count
  if (holds(ubound(owners, 1, int64), n_owners, 'owners', ok)) then
    allocate (c_owners(n_owners))
  end if
  code = raw_distribution_compute_owners(distribution%ptr, c_count, c_globals, c_owners)
  if (code == HX_OK) then
    if (ok) owners(:n_owners) = c_owners
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_compute_owners', status)
end subroutine

subroutine distribution_compute_owners_2(distribution, globals, owners, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: globals(:)
  integer(c_int), intent(inout) :: owners(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int), allocatable :: c_owners(:)
  integer(int64) :: n_owners
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(globals, 1, int64), c_int64_t)
  n_owners = c_count
  if (holds(ubound(owners, 1, int64), n_owners, 'owners', ok)) then
    allocate (c_owners(n_owners))
  end if
  code = raw_distribution_compute_owners(distribution%ptr, c_count, globals, c_owners)
  if (code == HX_OK) then
    if (ok) owners(:n_owners) = c_owners
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_distribution_compute_owners', status)
end subroutine

subroutine field_create_1(grid, spec, field, status)
  type(hx_grid), intent(in) :: grid
  type(hx_field_spec), intent(in) :: spec
  type(hx_field), intent(inout) :: field
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_field_create(grid%ptr, spec, field%ptr)
  if (code == HX_OK) then
    call note_field(field, grid, spec)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_create', status)
end subroutine

subroutine field_destroy_1(field, status)
  type(hx_field), intent(inout) :: field
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_field_destroy(field%ptr)
  if (code == HX_OK) then
    field = hx_field()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_destroy', status)
end subroutine

subroutine field_describe_1(field, info, status)
  type(hx_field), intent(in) :: field
  type(hx_field_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_field_describe(field%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_describe', status)
end subroutine

subroutine field_describe_overlap_1(field, overlap, width, status)
  type(hx_field), intent(in) :: field
  integer, intent(in), optional :: width
  type(hx_overlap), intent(inout) :: overlap
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  code = raw_field_describe_overlap(field%ptr, c_width, overlap)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_describe_overlap', status)
end subroutine

subroutine grid_create_1(context, axes, grid, options, status)
  type(hx_context), intent(in) :: context
  type(hx_axis), intent(in) :: axes(:)
  type(hx_grid_options), intent(in), optional :: options
  type(hx_grid), intent(inout) :: grid
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_grid_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(axes, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  code = raw_grid_create(context%ptr, c_count, axes, c_options, grid%ptr)
  if (code == HX_OK) then
    call note_grid(grid, context, axes, c_options%fortran_order)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_create', status)
end subroutine

subroutine grid_destroy_1(grid, status)
  type(hx_grid), intent(inout) :: grid
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_grid_destroy(grid%ptr)
  if (code == HX_OK) then
    grid = hx_grid()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_destroy', status)
end subroutine

subroutine grid_describe_1(grid, info, status)
  type(hx_grid), intent(in) :: grid
  type(hx_grid_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_grid_describe(grid%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_describe', status)
end subroutine

subroutine grid_set_name_1(grid, name, status)
  type(hx_grid), intent(in) :: grid
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_grid_set_name(grid%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_set_name', status)
end subroutine

subroutine grid_statistics_1(grid, statistics, status)
  type(hx_grid), intent(in) :: grid
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_grid_statistics(grid%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_statistics', status)
end subroutine

subroutine grid_exchange_1(grid, arrays, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_grid_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_exchange(grid%ptr, c_width, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange', status)
end subroutine

subroutine grid_begin_1(grid, arrays, request, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_grid_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_begin(grid%ptr, c_width, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin', status)
end subroutine

subroutine grid_exchange_reverse_1(grid, op, arrays, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in) :: op
  integer, intent(in), optional :: width
  type(hx_grid_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_exchange_reverse(grid%ptr, c_op, c_width, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_reverse', status)
end subroutine

subroutine grid_begin_reverse_1(grid, op, arrays, request, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in) :: op
  integer, intent(in), optional :: width
  type(hx_grid_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_begin_reverse(grid%ptr, c_op, c_width, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_reverse', status)
end subroutine

subroutine grid_exchange_adjoint_1(grid, arrays, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_grid_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_exchange_adjoint(grid%ptr, c_width, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_adjoint', status)
end subroutine

subroutine grid_begin_adjoint_1(grid, arrays, request, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_grid_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_begin_adjoint(grid%ptr, c_width, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_adjoint', status)
end subroutine

subroutine grid_exchange_shared_sum_1(grid, arrays, status)
  type(hx_grid), intent(in) :: grid
  type(hx_grid_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_exchange_shared_sum(grid%ptr, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_shared_sum', status)
end subroutine

subroutine grid_begin_shared_sum_1(grid, arrays, request, status)
  type(hx_grid), intent(in) :: grid
  type(hx_grid_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_begin_shared_sum(grid%ptr, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_shared_sum', status)
end subroutine

subroutine grid_exchange_shared_copy_1(grid, arrays, status)
  type(hx_grid), intent(in) :: grid
  type(hx_grid_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_exchange_shared_copy(grid%ptr, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_shared_copy', status)
end subroutine

subroutine grid_begin_shared_copy_1(grid, arrays, request, status)
  type(hx_grid), intent(in) :: grid
  type(hx_grid_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_grid_begin_shared_copy(grid%ptr, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_shared_copy', status)
end subroutine

subroutine halo_create_1(distribution, required, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: required(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_required(:)
  integer(int64) :: n_required
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(required, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_required = ubound(required, 1, int64)
  if (holds(ubound(required, 1, int64), n_required, 'required', ok)) then
    allocate (c_required(n_required))
    c_required(:) = required(:n_required)
  end if
  code = raw_halo_create(distribution%ptr, c_count, c_required, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create', status)
end subroutine

subroutine halo_create_2(distribution, required, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: required(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(required, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  code = raw_halo_create(distribution%ptr, c_count, required, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create', status)
end subroutine

subroutine halo_create_from_columns_1(distribution, columns, locals, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: columns(:)
  integer(c_int32_t), intent(inout) :: locals(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_columns(:)
  integer(int64) :: n_columns
  integer(c_int64_t), allocatable :: c_locals(:)
  integer(int64) :: n_locals
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_columns = ubound(columns, 1, int64)
  if (holds(ubound(columns, 1, int64), n_columns, 'columns', ok)) then
    allocate (c_columns(n_columns))
    c_columns(:) = columns(:n_columns)
  end if
  n_locals = c_count
  if (holds(ubound(locals, 1, int64), n_locals, 'locals', ok)) then
    allocate (c_locals(n_locals))
  end if
  code = raw_halo_create_from_columns(distribution%ptr, c_count, c_columns, c_locals, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
    if (ok) call narrow(c_locals, locals, 'locals', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_columns', status)
end subroutine

subroutine halo_create_from_columns_2(distribution, columns, locals, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: columns(:)
  integer(c_int64_t), intent(inout) :: locals(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_columns(:)
  integer(int64) :: n_columns
  integer(c_int64_t), allocatable :: c_locals(:)
  integer(int64) :: n_locals
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_columns = ubound(columns, 1, int64)
  if (holds(ubound(columns, 1, int64), n_columns, 'columns', ok)) then
    allocate (c_columns(n_columns))
    c_columns(:) = columns(:n_columns)
  end if
  n_locals = c_count
  if (holds(ubound(locals, 1, int64), n_locals, 'locals', ok)) then
    allocate (c_locals(n_locals))
  end if
  code = raw_halo_create_from_columns(distribution%ptr, c_count, c_columns, c_locals, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
    if (ok) locals(:n_locals) = c_locals
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_columns', status)
end subroutine

subroutine halo_create_from_columns_3(distribution, columns, locals, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: columns(:)
  integer(c_int32_t), intent(inout) :: locals(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_locals(:)
  integer(int64) :: n_locals
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_locals = c_count
  if (holds(ubound(locals, 1, int64), n_locals, 'locals', ok)) then
    allocate (c_locals(n_locals))
  end if
  code = raw_halo_create_from_columns(distribution%ptr, c_count, columns, c_locals, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
    if (ok) call narrow(c_locals, locals, 'locals', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_columns', status)
end subroutine

subroutine halo_create_from_columns_4(distribution, columns, locals, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: columns(:)
  integer(c_int64_t), intent(inout) :: locals(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_locals(:)
  integer(int64) :: n_locals
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_locals = c_count
  if (holds(ubound(locals, 1, int64), n_locals, 'locals', ok)) then
    allocate (c_locals(n_locals))
  end if
  code = raw_halo_create_from_columns(distribution%ptr, c_count, columns, c_locals, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
    if (ok) locals(:n_locals) = c_locals
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_columns', status)
end subroutine

subroutine halo_create_from_columns32_1(distribution, columns, locals, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int32_t), intent(in) :: columns(:)
  integer(c_int), intent(inout) :: locals(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_columns(:)
  integer(int64) :: n_columns
  integer(c_int), allocatable :: c_locals(:)
  integer(int64) :: n_locals
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_columns = ubound(columns, 1, int64)
  if (holds(ubound(columns, 1, int64), n_columns, 'columns', ok)) then
    allocate (c_columns(n_columns))
    c_columns(:) = columns(:n_columns)
  end if
  n_locals = c_count
  if (holds(ubound(locals, 1, int64), n_locals, 'locals', ok)) then
    allocate (c_locals(n_locals))
  end if
  code = raw_halo_create_from_columns32(distribution%ptr, c_count, c_columns, c_locals, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
    if (ok) locals(:n_locals) = c_locals
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_columns32', status)
end subroutine

subroutine halo_create_from_columns32_2(distribution, columns, locals, halo, options, status)
  type(hx_distribution), intent(in) :: distribution
  integer(c_int64_t), intent(in) :: columns(:)
  integer(c_int), intent(inout) :: locals(:)
  type(hx_halo_options), intent(in), optional :: options
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int), allocatable :: c_locals(:)
  integer(int64) :: n_locals
  type(hx_halo_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  n_locals = c_count
  if (holds(ubound(locals, 1, int64), n_locals, 'locals', ok)) then
    allocate (c_locals(n_locals))
  end if
  code = raw_halo_create_from_columns32(distribution%ptr, c_count, columns, c_locals, c_options, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
    if (ok) locals(:n_locals) = c_locals
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_columns32', status)
end subroutine

subroutine halo_create_from_lists_1(context, owned, ghosts, neighbors, halo, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: owned
  integer(c_int32_t), intent(in) :: ghosts
  type(hx_halo_neighbor), intent(in) :: neighbors(:)
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_owned
  integer(c_int64_t) :: c_ghosts
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_owned = owned
  c_ghosts = ghosts
  c_count = int(ubound(neighbors, 1, int64), c_int64_t)
  code = raw_halo_create_from_lists(context%ptr, c_owned, c_ghosts, c_count, neighbors, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_lists', status)
end subroutine

subroutine halo_create_from_lists_2(context, owned, ghosts, neighbors, halo, status)
  type(hx_context), intent(in) :: context
  integer(c_int32_t), intent(in) :: owned
  integer(c_int64_t), intent(in) :: ghosts
  type(hx_halo_neighbor), intent(in) :: neighbors(:)
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_owned
  integer(c_int64_t) :: c_ghosts
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_owned = owned
  c_ghosts = ghosts
  c_count = int(ubound(neighbors, 1, int64), c_int64_t)
  code = raw_halo_create_from_lists(context%ptr, c_owned, c_ghosts, c_count, neighbors, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_lists', status)
end subroutine

subroutine halo_create_from_lists_3(context, owned, ghosts, neighbors, halo, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: owned
  integer(c_int32_t), intent(in) :: ghosts
  type(hx_halo_neighbor), intent(in) :: neighbors(:)
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_owned
  integer(c_int64_t) :: c_ghosts
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_owned = owned
  c_ghosts = ghosts
  c_count = int(ubound(neighbors, 1, int64), c_int64_t)
  code = raw_halo_create_from_lists(context%ptr, c_owned, c_ghosts, c_count, neighbors, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_lists', status)
end subroutine

subroutine halo_create_from_lists_4(context, owned, ghosts, neighbors, halo, status)
  type(hx_context), intent(in) :: context
  integer(c_int64_t), intent(in) :: owned
  integer(c_int64_t), intent(in) :: ghosts
  type(hx_halo_neighbor), intent(in) :: neighbors(:)
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_owned
  integer(c_int64_t) :: c_ghosts
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_owned = owned
  c_ghosts = ghosts
  c_count = int(ubound(neighbors, 1, int64), c_int64_t)
  code = raw_halo_create_from_lists(context%ptr, c_owned, c_ghosts, c_count, neighbors, halo%ptr)
  if (code == HX_OK) then
    code = raw_halo_describe(halo%ptr, halo%info)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_create_from_lists', status)
end subroutine

subroutine halo_destroy_1(halo, status)
  type(hx_halo), intent(inout) :: halo
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_halo_destroy(halo%ptr)
  if (code == HX_OK) then
    halo = hx_halo()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_destroy', status)
end subroutine

subroutine halo_exchange_1(halo, arrays, status)
  type(hx_halo), intent(in) :: halo
  type(hx_halo_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_halo_exchange(halo%ptr, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_exchange', status)
end subroutine

subroutine halo_begin_1(halo, arrays, request, status)
  type(hx_halo), intent(in) :: halo
  type(hx_halo_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_halo_begin(halo%ptr, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_begin', status)
end subroutine

subroutine halo_exchange_reverse_1(halo, op, arrays, status)
  type(hx_halo), intent(in) :: halo
  integer, intent(in) :: op
  type(hx_halo_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_halo_exchange_reverse(halo%ptr, c_op, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_exchange_reverse', status)
end subroutine

subroutine halo_begin_reverse_1(halo, op, arrays, request, status)
  type(hx_halo), intent(in) :: halo
  integer, intent(in) :: op
  type(hx_halo_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_halo_begin_reverse(halo%ptr, c_op, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_begin_reverse', status)
end subroutine

subroutine halo_describe_1(halo, info, status)
  type(hx_halo), intent(in) :: halo
  type(hx_halo_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_halo_describe(halo%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_describe', status)
end subroutine

subroutine halo_slots_1(halo, slots, status)
  type(hx_halo), intent(in) :: halo
  integer(c_int32_t), intent(inout) :: slots(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_slots(:)
  integer(int64) :: n_slots
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(slots, 1, int64), c_int64_t)
  n_slots = ubound(slots, 1, int64)
  if (holds(ubound(slots, 1, int64), n_slots, 'slots', ok)) then
    allocate (c_slots(n_slots))
  end if
  code = raw_halo_slots(halo%ptr, c_count, c_slots)
  if (code == HX_OK) then
    if (ok) call narrow(c_slots, slots, 'slots', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_slots', status)
end subroutine

subroutine halo_slots_2(halo, slots, status)
  type(hx_halo), intent(in) :: halo
  integer(c_int64_t), intent(inout) :: slots(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(slots, 1, int64), c_int64_t)
  code = raw_halo_slots(halo%ptr, c_count, slots)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_slots', status)
end subroutine

subroutine halo_ghost_columns_1(halo, columns, status)
  type(hx_halo), intent(in) :: halo
  integer(c_int32_t), intent(inout) :: columns(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_columns(:)
  integer(int64) :: n_columns
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  n_columns = ubound(columns, 1, int64)
  if (holds(ubound(columns, 1, int64), n_columns, 'columns', ok)) then
    allocate (c_columns(n_columns))
  end if
  code = raw_halo_ghost_columns(halo%ptr, c_count, c_columns)
  if (code == HX_OK) then
    if (ok) call narrow(c_columns, columns, 'columns', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_ghost_columns', status)
end subroutine

subroutine halo_ghost_columns_2(halo, columns, status)
  type(hx_halo), intent(in) :: halo
  integer(c_int64_t), intent(inout) :: columns(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(columns, 1, int64), c_int64_t)
  code = raw_halo_ghost_columns(halo%ptr, c_count, columns)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_ghost_columns', status)
end subroutine

subroutine halo_provided_1(halo, provided, status)
  type(hx_halo), intent(in) :: halo
  integer(c_int32_t), intent(inout) :: provided(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_provided(:)
  integer(int64) :: n_provided
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(provided, 1, int64), c_int64_t)
  n_provided = ubound(provided, 1, int64)
  if (holds(ubound(provided, 1, int64), n_provided, 'provided', ok)) then
    allocate (c_provided(n_provided))
  end if
  code = raw_halo_provided(halo%ptr, c_count, c_provided)
  if (code == HX_OK) then
    if (ok) call narrow(c_provided, provided, 'provided', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_provided', status)
end subroutine

subroutine halo_provided_2(halo, provided, status)
  type(hx_halo), intent(in) :: halo
  integer(c_int64_t), intent(inout) :: provided(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(provided, 1, int64), c_int64_t)
  code = raw_halo_provided(halo%ptr, c_count, provided)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_provided', status)
end subroutine

subroutine halo_set_name_1(halo, name, status)
  type(hx_halo), intent(in) :: halo
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_halo_set_name(halo%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_set_name', status)
end subroutine

subroutine halo_statistics_1(halo, statistics, status)
  type(hx_halo), intent(in) :: halo
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_halo_statistics(halo%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_statistics', status)
end subroutine

subroutine irregular_create_1(context, irregular, options, status)
  type(hx_context), intent(in) :: context
  type(hx_irregular_options), intent(in), optional :: options
  type(hx_irregular), intent(inout) :: irregular
  integer, intent(out), optional :: status
  type(hx_irregular_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  if (present(options)) c_options = options
  code = raw_irregular_create(context%ptr, c_options, irregular%ptr)
  if (code == HX_OK) then
    call note_irregular(irregular, context)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create', status)
end subroutine

subroutine irregular_destroy_1(irregular, status)
  type(hx_irregular), intent(inout) :: irregular
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_irregular_destroy(irregular%ptr)
  if (code == HX_OK) then
    if (associated(irregular%traffic)) deallocate (irregular%traffic)
    irregular = hx_irregular()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_destroy', status)
end subroutine

subroutine irregular_create_data_uniform_1(irregular, destinations, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  code = raw_irregular_create_data_uniform(irregular%ptr, c_count, destinations, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform', status)
end subroutine

subroutine irregular_create_data_uniform_2(irregular, destinations, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  code = raw_irregular_create_data_uniform(irregular%ptr, c_count, destinations, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_1(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int32_t), intent(in) :: count
  integer(c_int32_t), intent(in) :: counts(:)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_2(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int32_t), intent(in) :: count
  integer(c_int32_t), intent(in) :: counts(:)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_3(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int32_t), intent(in) :: count
  integer(c_int64_t), intent(in) :: counts(:)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_4(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int32_t), intent(in) :: count
  integer(c_int64_t), intent(in) :: counts(:)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_5(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int64_t), intent(in) :: count
  integer(c_int32_t), intent(in) :: counts(:)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_6(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int64_t), intent(in) :: count
  integer(c_int32_t), intent(in) :: counts(:)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_7(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int64_t), intent(in) :: count
  integer(c_int64_t), intent(in) :: counts(:)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_uniform_grouped_8(irregular, count, counts, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int64_t), intent(in) :: count
  integer(c_int64_t), intent(in) :: counts(:)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_received = 0
  n_counts = traffic_of(irregular, RANK_COUNT)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_irregular_create_data_uniform_grouped(irregular%ptr, c_count, c_counts, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_uniform_grouped', status)
end subroutine

subroutine irregular_create_data_variable_1(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int32_t), intent(in) :: sizes(:)
  integer(c_int32_t), intent(inout) :: received
  integer(c_int32_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    call narrow(c_received, received, 'received', ok)
    call narrow(c_received_bytes, received_bytes, 'received_bytes', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_2(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int32_t), intent(in) :: sizes(:)
  integer(c_int32_t), intent(inout) :: received
  integer(c_int64_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    call narrow(c_received, received, 'received', ok)
    received_bytes = c_received_bytes
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_3(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int32_t), intent(in) :: sizes(:)
  integer(c_int64_t), intent(inout) :: received
  integer(c_int32_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    received = c_received
    call narrow(c_received_bytes, received_bytes, 'received_bytes', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_4(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int32_t), intent(in) :: sizes(:)
  integer(c_int64_t), intent(inout) :: received
  integer(c_int64_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    received = c_received
    received_bytes = c_received_bytes
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_5(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int64_t), intent(in) :: sizes(:)
  integer(c_int32_t), intent(inout) :: received
  integer(c_int32_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    call narrow(c_received, received, 'received', ok)
    call narrow(c_received_bytes, received_bytes, 'received_bytes', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_6(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int64_t), intent(in) :: sizes(:)
  integer(c_int32_t), intent(inout) :: received
  integer(c_int64_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    call narrow(c_received, received, 'received', ok)
    received_bytes = c_received_bytes
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_7(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int64_t), intent(in) :: sizes(:)
  integer(c_int64_t), intent(inout) :: received
  integer(c_int32_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    received = c_received
    call narrow(c_received_bytes, received_bytes, 'received_bytes', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_data_variable_8(irregular, destinations, sizes, received, received_bytes, &
    status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int64_t), intent(in) :: sizes(:)
  integer(c_int64_t), intent(inout) :: received
  integer(c_int64_t), intent(inout) :: received_bytes
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int64_t) :: c_received
  integer(c_int64_t) :: c_received_bytes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  c_received_bytes = 0
  n_sizes = c_count
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  code = raw_irregular_create_data_variable(irregular%ptr, c_count, destinations, c_sizes, c_received, &
      c_received_bytes)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)
    received = c_received
    received_bytes = c_received_bytes
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_data_variable', status)
end subroutine

subroutine irregular_create_procs_1(irregular, ranks, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: ranks(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  code = raw_irregular_create_procs(irregular%ptr, c_count, ranks)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_create_procs', status)
end subroutine

subroutine irregular_augment_data_uniform_1(irregular, destinations, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  code = raw_irregular_augment_data_uniform(irregular%ptr, c_count, destinations, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_augment_data_uniform', status)
end subroutine

subroutine irregular_augment_data_uniform_2(irregular, destinations, received, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(in) :: destinations(:)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(destinations, 1, int64), c_int64_t)
  c_received = 0
  code = raw_irregular_augment_data_uniform(irregular%ptr, c_count, destinations, c_received)
  if (code == HX_OK) then
    call note_plan(irregular, c_count, c_received)
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_augment_data_uniform', status)
end subroutine

subroutine irregular_exchange_uniform_1(irregular, send, receive, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: send(..)
  type(*), target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(send, IS_READ, v_send, ASK_SIZE)
  call look_at_any(receive, IS_WRITTEN, v_receive, ASK_SIZE)
  c_size = datum_bytes(v_send)
  call fit_bytes(v_send, c_size * traffic_of(irregular, DATUMS_OUT), 'send', ok)
  call fit_bytes(v_receive, c_size * traffic_of(irregular, DATUMS_IN), 'receive', ok)
  code = raw_irregular_exchange_uniform(irregular%ptr, c_size, v_send%address, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_exchange_uniform', status)
end subroutine

subroutine irregular_begin_uniform_2(irregular, send, receive, request, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: send(..)
  type(c_ptr), intent(in) :: receive
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  type(array_view) :: v_send
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(send, IS_READ, v_send, ASK_SIZE)
  c_size = datum_bytes(v_send)
  call fit_bytes(v_send, c_size * traffic_of(irregular, DATUMS_OUT), 'send', ok)
  code = raw_irregular_begin_uniform(irregular%ptr, c_size, v_send%address, receive, request%ptr)
  if (v_send%copied) call drop_copy(v_send)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_begin_uniform', status)
end subroutine

subroutine irregular_exchange_variable_1(irregular, send, receive, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: send(..)
  type(*), target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(send, IS_READ, v_send, ASK_SIZE)
  call look_at_any(receive, IS_WRITTEN, v_receive, ASK_SIZE)
  call fit_bytes(v_send, traffic_of(irregular, BYTES_OUT), 'send', ok)
  call fit_bytes(v_receive, traffic_of(irregular, BYTES_IN), 'receive', ok)
  code = raw_irregular_exchange_variable(irregular%ptr, v_send%address, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_exchange_variable', status)
end subroutine

subroutine irregular_begin_variable_2(irregular, send, receive, request, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: send(..)
  type(c_ptr), intent(in) :: receive
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  type(array_view) :: v_send
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(send, IS_READ, v_send, ASK_SIZE)
  call fit_bytes(v_send, traffic_of(irregular, BYTES_OUT), 'send', ok)
  code = raw_irregular_begin_variable(irregular%ptr, v_send%address, receive, request%ptr)
  if (v_send%copied) call drop_copy(v_send)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_begin_variable', status)
end subroutine

subroutine irregular_exchange_replies_1(irregular, replies, answers, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: replies(..)
  type(*), target, intent(inout) :: answers(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  type(array_view) :: v_replies
  type(array_view) :: v_answers
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(replies, IS_READ, v_replies, ASK_SIZE)
  call look_at_any(answers, IS_WRITTEN, v_answers, ASK_SIZE)
  c_size = datum_bytes(v_replies)
  call fit_bytes(v_replies, c_size * traffic_of(irregular, DATUMS_IN), 'replies', ok)
  call fit_bytes(v_answers, c_size * traffic_of(irregular, DATUMS_OUT), 'answers', ok)
  code = raw_irregular_exchange_replies(irregular%ptr, c_size, v_replies%address, v_answers%address)
  if (v_replies%copied) call drop_copy(v_replies)
  if (v_answers%copied) call drop_copy(v_answers)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_exchange_replies', status)
end subroutine

subroutine irregular_begin_replies_2(irregular, replies, answers, request, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: replies(..)
  type(c_ptr), intent(in) :: answers
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  type(array_view) :: v_replies
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(replies, IS_READ, v_replies, ASK_SIZE)
  c_size = datum_bytes(v_replies)
  call fit_bytes(v_replies, c_size * traffic_of(irregular, DATUMS_IN), 'replies', ok)
  code = raw_irregular_begin_replies(irregular%ptr, c_size, v_replies%address, answers, request%ptr)
  if (v_replies%copied) call drop_copy(v_replies)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_begin_replies', status)
end subroutine

subroutine irregular_sources_1(irregular, sources, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int), intent(inout) :: sources(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(sources, 1, int64), c_int64_t)
  code = raw_irregular_sources(irregular%ptr, c_count, sources)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_sources', status)
end subroutine

subroutine irregular_received_sizes_1(irregular, sizes, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int32_t), intent(inout) :: sizes(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(sizes, 1, int64), c_int64_t)
  n_sizes = ubound(sizes, 1, int64)
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
  end if
  code = raw_irregular_received_sizes(irregular%ptr, c_count, c_sizes)
  if (code == HX_OK) then
    if (ok) call narrow(c_sizes, sizes, 'sizes', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_received_sizes', status)
end subroutine

subroutine irregular_received_sizes_2(irregular, sizes, status)
  type(hx_irregular), intent(in) :: irregular
  integer(c_int64_t), intent(inout) :: sizes(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(sizes, 1, int64), c_int64_t)
  code = raw_irregular_received_sizes(irregular%ptr, c_count, sizes)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_received_sizes', status)
end subroutine

subroutine irregular_set_name_1(irregular, name, status)
  type(hx_irregular), intent(in) :: irregular
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_irregular_set_name(irregular%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_set_name', status)
end subroutine

subroutine irregular_statistics_1(irregular, statistics, status)
  type(hx_irregular), intent(in) :: irregular
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_irregular_statistics(irregular%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_statistics', status)
end subroutine

subroutine particles_create_1(grid, axes, particles, options, status)
  type(hx_grid), intent(in) :: grid
  type(hx_particles_axis), intent(in) :: axes(:)
  type(hx_particles_options), intent(in), optional :: options
  type(hx_particles), intent(inout) :: particles
  integer, intent(out), optional :: status
  type(hx_particles_axis), allocatable :: c_axes(:)
  type(hx_particles_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  if (present(options)) c_options = options
  if (holds(ubound(axes, 1, int64), int(grid%notes%axes, int64), 'axes', ok)) c_axes = axes
  code = raw_particles_create(grid%ptr, c_axes, c_options, particles%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_create', status)
end subroutine

subroutine particles_destroy_1(particles, status)
  type(hx_particles), intent(inout) :: particles
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_particles_destroy(particles%ptr)
  if (code == HX_OK) then
    particles = hx_particles()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_destroy', status)
end subroutine

subroutine particles_describe_1(particles, info, status)
  type(hx_particles), intent(in) :: particles
  type(hx_particles_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_particles_describe(particles%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_describe', status)
end subroutine

subroutine particles_set_name_1(particles, name, status)
  type(hx_particles), intent(in) :: particles
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_particles_set_name(particles%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_set_name', status)
end subroutine

subroutine particles_statistics_1(particles, statistics, status)
  type(hx_particles), intent(in) :: particles
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_particles_statistics(particles%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_statistics', status)
end subroutine

subroutine particles_plan_migration_1(particles, count, positions, owned, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int32_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  integer(c_int32_t), intent(inout) :: owned
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int64_t) :: c_owned
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_owned = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_migration(particles%ptr, c_count, c_positions, c_owned)
  if (code == HX_OK) then
    call narrow(c_owned, owned, 'owned', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_migration', status)
end subroutine

subroutine particles_plan_migration_2(particles, count, positions, owned, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int32_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  integer(c_int64_t), intent(inout) :: owned
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int64_t) :: c_owned
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_owned = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_migration(particles%ptr, c_count, c_positions, c_owned)
  if (code == HX_OK) then
    owned = c_owned
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_migration', status)
end subroutine

subroutine particles_plan_migration_3(particles, count, positions, owned, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int64_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  integer(c_int32_t), intent(inout) :: owned
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int64_t) :: c_owned
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_owned = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_migration(particles%ptr, c_count, c_positions, c_owned)
  if (code == HX_OK) then
    call narrow(c_owned, owned, 'owned', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_migration', status)
end subroutine

subroutine particles_plan_migration_4(particles, count, positions, owned, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int64_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  integer(c_int64_t), intent(inout) :: owned
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int64_t) :: c_owned
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_owned = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_migration(particles%ptr, c_count, c_positions, c_owned)
  if (code == HX_OK) then
    owned = c_owned
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_migration', status)
end subroutine

subroutine particles_migrate_1(particles, positions, arrays, status)
  type(hx_particles), intent(in) :: particles
  type(hx_coordinates), target, intent(in) :: positions
  type(hx_halo_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_positions => null()
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  call fit_positions(particles, positions, room_of(particles), c_positions, ok)
  code = raw_particles_migrate(particles%ptr, c_count, c_positions, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_migrate', status)
end subroutine

subroutine particles_plan_ghosts_1(particles, count, positions, cutoff, ghosts, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int32_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  real(c_double), intent(in) :: cutoff
  integer(c_int32_t), intent(inout) :: ghosts
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  real(c_double) :: c_cutoff
  integer(c_int64_t) :: c_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_cutoff = cutoff
  c_ghosts = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_ghosts(particles%ptr, c_count, c_positions, c_cutoff, c_ghosts)
  if (code == HX_OK) then
    call narrow(c_ghosts, ghosts, 'ghosts', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_ghosts', status)
end subroutine

subroutine particles_plan_ghosts_2(particles, count, positions, cutoff, ghosts, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int32_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  real(c_double), intent(in) :: cutoff
  integer(c_int64_t), intent(inout) :: ghosts
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  real(c_double) :: c_cutoff
  integer(c_int64_t) :: c_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_cutoff = cutoff
  c_ghosts = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_ghosts(particles%ptr, c_count, c_positions, c_cutoff, c_ghosts)
  if (code == HX_OK) then
    ghosts = c_ghosts
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_ghosts', status)
end subroutine

subroutine particles_plan_ghosts_3(particles, count, positions, cutoff, ghosts, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int64_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  real(c_double), intent(in) :: cutoff
  integer(c_int32_t), intent(inout) :: ghosts
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  real(c_double) :: c_cutoff
  integer(c_int64_t) :: c_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_cutoff = cutoff
  c_ghosts = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_ghosts(particles%ptr, c_count, c_positions, c_cutoff, c_ghosts)
  if (code == HX_OK) then
    call narrow(c_ghosts, ghosts, 'ghosts', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_ghosts', status)
end subroutine

subroutine particles_plan_ghosts_4(particles, count, positions, cutoff, ghosts, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int64_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  real(c_double), intent(in) :: cutoff
  integer(c_int64_t), intent(inout) :: ghosts
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  real(c_double) :: c_cutoff
  integer(c_int64_t) :: c_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  c_cutoff = cutoff
  c_ghosts = 0
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_plan_ghosts(particles%ptr, c_count, c_positions, c_cutoff, c_ghosts)
  if (code == HX_OK) then
    ghosts = c_ghosts
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_plan_ghosts', status)
end subroutine

subroutine particles_exchange_1(particles, arrays, positions, status)
  type(hx_particles), intent(in) :: particles
  type(hx_coordinates), target, intent(in), optional :: positions
  type(hx_halo_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_positions => null()
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  if (present(positions)) call fit_positions(particles, positions, room_of(particles), c_positions, ok)
  code = raw_particles_exchange(particles%ptr, c_count, c_positions, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_exchange', status)
end subroutine

subroutine particles_begin_1(particles, arrays, request, positions, status)
  type(hx_particles), intent(in) :: particles
  type(hx_coordinates), target, intent(in), optional :: positions
  type(hx_halo_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_positions => null()
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  if (present(positions)) call fit_positions(particles, positions, room_of(particles), c_positions, ok)
  code = raw_particles_begin(particles%ptr, c_count, c_positions, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_begin', status)
end subroutine

subroutine particles_exchange_reverse_1(particles, op, arrays, status)
  type(hx_particles), intent(in) :: particles
  integer, intent(in) :: op
  type(hx_halo_array), intent(in) :: arrays(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_particles_exchange_reverse(particles%ptr, c_op, c_count, arrays)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_exchange_reverse', status)
end subroutine

subroutine particles_begin_reverse_1(particles, op, arrays, request, status)
  type(hx_particles), intent(in) :: particles
  integer, intent(in) :: op
  type(hx_halo_array), intent(in) :: arrays(:)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_count = int(ubound(arrays, 1, int64), c_int64_t)
  code = raw_particles_begin_reverse(particles%ptr, c_op, c_count, arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_begin_reverse', status)
end subroutine

subroutine particles_set_box_1(particles, axes, status)
  type(hx_particles), intent(in) :: particles
  type(hx_particles_axis), intent(in) :: axes(:)
  integer, intent(out), optional :: status
  type(hx_particles_axis), allocatable :: c_axes(:)
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  if (holds(ubound(axes, 1, int64), axes_of(particles), 'axes', ok)) c_axes = axes
  code = raw_particles_set_box(particles%ptr, c_axes)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_set_box', status)
end subroutine

subroutine particles_balance_1(particles, count, positions, weights, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int32_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  real(c_double), intent(in), optional :: weights(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  if (present(weights)) then
    if (.not. holds(ubound(weights, 1, int64), c_count, 'weights', ok)) c_count = -1
  end if
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_balance(particles%ptr, c_count, c_positions, weights)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_balance', status)
end subroutine

subroutine particles_balance_2(particles, count, positions, weights, status)
  type(hx_particles), intent(in) :: particles
  integer(c_int64_t), intent(in) :: count
  type(hx_coordinates), target, intent(in) :: positions
  real(c_double), intent(in), optional :: weights(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_positions), pointer :: c_positions
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = count
  c_positions => null()
  if (present(weights)) then
    if (.not. holds(ubound(weights, 1, int64), c_count, 'weights', ok)) c_count = -1
  end if
  call fit_positions(particles, positions, c_count, c_positions, ok)
  code = raw_particles_balance(particles%ptr, c_count, c_positions, weights)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_balance', status)
end subroutine

subroutine particles_list_faces_1(particles, axis, faces, status)
  type(hx_particles), intent(in) :: particles
  integer, intent(in) :: axis
  real(c_double), intent(inout) :: faces(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_axis
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_axis = as_c_int(axis)
  c_count = int(ubound(faces, 1, int64), c_int64_t)
  code = raw_particles_list_faces(particles%ptr, c_axis, c_count, faces)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_particles_list_faces', status)
end subroutine

subroutine plan_create_1(quantities, compress, plan, status)
  integer(c_int32_t), intent(in) :: quantities(:)
  logical, intent(in) :: compress
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  integer(c_int64_t), allocatable :: c_quantities(:)
  integer(int64) :: n_quantities
  integer(c_int) :: c_compress
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = int(ubound(quantities, 1, int64), c_int)
  c_compress = merge(1, 0, compress)
  n_quantities = ubound(quantities, 1, int64)
  if (holds(ubound(quantities, 1, int64), n_quantities, 'quantities', ok)) then
    allocate (c_quantities(n_quantities))
    c_quantities(:) = quantities(:n_quantities)
  end if
  code = raw_plan_create(c_ranks, c_quantities, c_compress, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create', status)
end subroutine

subroutine plan_create_2(quantities, compress, plan, status)
  integer(c_int64_t), intent(in) :: quantities(:)
  logical, intent(in) :: compress
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  integer(c_int) :: c_compress
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = int(ubound(quantities, 1, int64), c_int)
  c_compress = merge(1, 0, compress)
  code = raw_plan_create(c_ranks, quantities, c_compress, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create', status)
end subroutine

subroutine plan_create_from_owners_1(ranks, owners, compress, plan, status)
  integer, intent(in) :: ranks
  integer(c_int), intent(in) :: owners(:)
  logical, intent(in) :: compress
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  integer(c_int64_t) :: c_count
  integer(c_int) :: c_compress
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = as_c_int(ranks)
  c_count = int(ubound(owners, 1, int64), c_int64_t)
  c_compress = merge(1, 0, compress)
  code = raw_plan_create_from_owners(c_ranks, c_count, owners, c_compress, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_from_owners', status)
end subroutine

subroutine plan_create_compressed_1(other, plan, status)
  type(hx_plan), intent(in) :: other
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_plan_create_compressed(other%ptr, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_compressed', status)
end subroutine

subroutine plan_create_scaled_1(other, factor, plan, status)
  type(hx_plan), intent(in) :: other
  integer(c_int32_t), intent(in) :: factor
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_factor
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_factor = factor
  code = raw_plan_create_scaled(other%ptr, c_factor, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_scaled', status)
end subroutine

subroutine plan_create_scaled_2(other, factor, plan, status)
  type(hx_plan), intent(in) :: other
  integer(c_int64_t), intent(in) :: factor
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_factor
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_factor = factor
  code = raw_plan_create_scaled(other%ptr, c_factor, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_scaled', status)
end subroutine

subroutine plan_create_expanded_1(other, counts, plan, status)
  type(hx_plan), intent(in) :: other
  integer(c_int32_t), intent(in) :: counts(:)
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  n_counts = total_of(other)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_plan_create_expanded(other%ptr, c_counts, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_expanded', status)
end subroutine

subroutine plan_create_expanded_2(other, counts, plan, status)
  type(hx_plan), intent(in) :: other
  integer(c_int64_t), intent(in) :: counts(:)
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int64_t), allocatable :: c_counts(:)
  integer(int64) :: n_counts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  n_counts = total_of(other)
  if (holds(ubound(counts, 1, int64), n_counts, 'counts', ok)) then
    allocate (c_counts(n_counts))
    c_counts(:) = counts(:n_counts)
  end if
  code = raw_plan_create_expanded(other%ptr, c_counts, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_expanded', status)
end subroutine

subroutine plan_create_transposed_1(context, other, plan, status)
  type(hx_context), intent(in) :: context
  type(hx_plan), intent(in) :: other
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_plan_create_transposed(context%ptr, other%ptr, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_transposed', status)
end subroutine

subroutine plan_create_required_1(halo, plan, status)
  type(hx_halo), intent(in) :: halo
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_plan_create_required(halo%ptr, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_required', status)
end subroutine

subroutine plan_create_provided_1(halo, plan, status)
  type(hx_halo), intent(in) :: halo
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_plan_create_provided(halo%ptr, plan%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_create_provided', status)
end subroutine

subroutine plan_destroy_1(plan, status)
  type(hx_plan), intent(inout) :: plan
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_plan_destroy(plan%ptr)
  if (code == HX_OK) then
    plan = hx_plan()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_destroy', status)
end subroutine

subroutine plan_describe_1(plan, info, status)
  type(hx_plan), intent(in) :: plan
  type(hx_plan_info), intent(inout) :: info
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_plan_describe(plan%ptr, info)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_describe', status)
end subroutine

subroutine plan_get_1(plan, index, entry, status)
  type(hx_plan), intent(in) :: plan
  integer(c_int32_t), intent(in) :: index
  type(hx_plan_entry), intent(inout) :: entry
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_index
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_index = index
  code = raw_plan_get(plan%ptr, c_index, entry)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_get', status)
end subroutine

subroutine plan_get_2(plan, index, entry, status)
  type(hx_plan), intent(in) :: plan
  integer(c_int64_t), intent(in) :: index
  type(hx_plan_entry), intent(inout) :: entry
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_index
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_index = index
  code = raw_plan_get(plan%ptr, c_index, entry)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_plan_get', status)
end subroutine

subroutine factorize2_1(ranks, x, y, grid, status)
  integer, intent(in) :: ranks
  real(c_double), intent(in) :: x
  real(c_double), intent(in) :: y
  integer(c_int), intent(inout) :: grid(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  real(c_double) :: c_x
  real(c_double) :: c_y
  integer(c_int), allocatable :: c_grid(:)
  integer(int64) :: n_grid
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = as_c_int(ranks)
  c_x = x
  c_y = y
  n_grid = 2_int64
  if (holds(ubound(grid, 1, int64), n_grid, 'grid', ok)) then
    allocate (c_grid(n_grid))
  end if
  code = raw_factorize2(c_ranks, c_x, c_y, c_grid)
  if (code == HX_OK) then
    if (ok) grid(:n_grid) = c_grid
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_factorize2', status)
end subroutine

subroutine factorize3_1(ranks, x, y, z, grid, status)
  integer, intent(in) :: ranks
  real(c_double), intent(in) :: x
  real(c_double), intent(in) :: y
  real(c_double), intent(in) :: z
  integer(c_int), intent(inout) :: grid(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  real(c_double) :: c_x
  real(c_double) :: c_y
  real(c_double) :: c_z
  integer(c_int), allocatable :: c_grid(:)
  integer(int64) :: n_grid
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = as_c_int(ranks)
  c_x = x
  c_y = y
  c_z = z
  n_grid = 3_int64
  if (holds(ubound(grid, 1, int64), n_grid, 'grid', ok)) then
    allocate (c_grid(n_grid))
  end if
  code = raw_factorize3(c_ranks, c_x, c_y, c_z, c_grid)
  if (code == HX_OK) then
    if (ok) grid(:n_grid) = c_grid
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_factorize3', status)
end subroutine

subroutine position2_1(ranks, rank, grid, position, status)
  integer, intent(in) :: ranks
  integer, intent(in) :: rank
  integer(c_int), intent(in) :: grid(:)
  integer(c_int), intent(inout) :: position(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  integer(c_int) :: c_rank
  integer(c_int), allocatable :: c_grid(:)
  integer(int64) :: n_grid
  integer(c_int), allocatable :: c_position(:)
  integer(int64) :: n_position
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = as_c_int(ranks)
  c_rank = as_c_int(rank)
  n_grid = 2_int64
  if (holds(ubound(grid, 1, int64), n_grid, 'grid', ok)) then
    allocate (c_grid(n_grid))
    c_grid(:) = grid(:n_grid)
  end if
  n_position = 2_int64
  if (holds(ubound(position, 1, int64), n_position, 'position', ok)) then
    allocate (c_position(n_position))
  end if
  code = raw_position2(c_ranks, c_rank, c_grid, c_position)
  if (code == HX_OK) then
    if (ok) position(:n_position) = c_position
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_position2', status)
end subroutine

subroutine position3_1(ranks, rank, grid, position, status)
  integer, intent(in) :: ranks
  integer, intent(in) :: rank
  integer(c_int), intent(in) :: grid(:)
  integer(c_int), intent(inout) :: position(:)
  integer, intent(out), optional :: status
  integer(c_int) :: c_ranks
  integer(c_int) :: c_rank
  integer(c_int), allocatable :: c_grid(:)
  integer(int64) :: n_grid
  integer(c_int), allocatable :: c_position(:)
  integer(int64) :: n_position
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_ranks = as_c_int(ranks)
  c_rank = as_c_int(rank)
  n_grid = 3_int64
  if (holds(ubound(grid, 1, int64), n_grid, 'grid', ok)) then
    allocate (c_grid(n_grid))
    c_grid(:) = grid(:n_grid)
  end if
  n_position = 3_int64
  if (holds(ubound(position, 1, int64), n_position, 'position', ok)) then
    allocate (c_position(n_position))
  end if
  code = raw_position3(c_ranks, c_rank, c_grid, c_position)
  if (code == HX_OK) then
    if (ok) position(:n_position) = c_position
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_position3', status)
end subroutine

subroutine publisher_create_1(block, layer, levels, publisher, options, status)
  type(hx_block), intent(in) :: block
  type(hx_layer), intent(in) :: layer
  integer, intent(in) :: levels
  type(hx_publisher_options), intent(in), optional :: options
  type(hx_publisher), intent(inout) :: publisher
  integer, intent(out), optional :: status
  integer(c_int) :: c_levels
  type(hx_publisher_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_levels = as_c_int(levels)
  if (present(options)) c_options = options
  code = raw_publisher_create(block%ptr, layer, c_levels, c_options, publisher%ptr)
  if (code == HX_OK) then
    publisher%layout = layer_layout(layer)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_create', status)
end subroutine

subroutine publisher_create_for_field_1(field, levels, publisher, options, status)
  type(hx_field), intent(in) :: field
  integer, intent(in) :: levels
  type(hx_publisher_options), intent(in), optional :: options
  type(hx_publisher), intent(inout) :: publisher
  integer, intent(out), optional :: status
  integer(c_int) :: c_levels
  type(hx_publisher_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_levels = as_c_int(levels)
  if (present(options)) c_options = options
  code = raw_publisher_create_for_field(field%ptr, c_levels, c_options, publisher%ptr)
  if (code == HX_OK) then
    publisher%layout = field%layout
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_create_for_field', status)
end subroutine

subroutine publisher_destroy_1(publisher, status)
  type(hx_publisher), intent(inout) :: publisher
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_publisher_destroy(publisher%ptr)
  if (code == HX_OK) then
    publisher = hx_publisher()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_destroy', status)
end subroutine

subroutine publisher_increase_time_level_1(publisher, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_publisher_increase_time_level(publisher%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_increase_time_level', status)
end subroutine

subroutine publisher_commit_1(publisher, time, status)
  type(hx_publisher), intent(in) :: publisher
  real(c_double), intent(in) :: time
  integer, intent(out), optional :: status
  real(c_double) :: c_time
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_time = time
  code = raw_publisher_commit(publisher%ptr, c_time)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_commit', status)
end subroutine

subroutine publisher_copy_forward_1(publisher, time, status)
  type(hx_publisher), intent(in) :: publisher
  real(c_double), intent(in) :: time
  integer, intent(out), optional :: status
  real(c_double) :: c_time
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_time = time
  code = raw_publisher_copy_forward(publisher%ptr, c_time)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_copy_forward', status)
end subroutine

subroutine publisher_exchange_borders_1(publisher, delay, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(in) :: delay
  integer, intent(out), optional :: status
  integer(c_int) :: c_delay
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_delay = as_c_int(delay)
  code = raw_publisher_exchange_borders(publisher%ptr, c_delay)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_exchange_borders', status)
end subroutine

subroutine publisher_is_exchange_finished_1(publisher, delay, done, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(in) :: delay
  logical, intent(inout) :: done
  integer, intent(out), optional :: status
  integer(c_int) :: c_delay
  integer(c_int) :: c_done
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_delay = as_c_int(delay)
  c_done = 0
  code = raw_publisher_is_exchange_finished(publisher%ptr, c_delay, c_done)
  if (code == HX_OK) then
    done = c_done /= 0
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_is_exchange_finished', status)
end subroutine

subroutine publisher_wait_1(publisher, delay, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(in) :: delay
  integer, intent(out), optional :: status
  integer(c_int) :: c_delay
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_delay = as_c_int(delay)
  code = raw_publisher_wait(publisher%ptr, c_delay)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_wait', status)
end subroutine

subroutine publisher_create_cube_1(publisher, delay, cube, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(in) :: delay
  type(hx_cube), intent(inout) :: cube
  integer, intent(out), optional :: status
  integer(c_int) :: c_delay
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_delay = as_c_int(delay)
  code = raw_publisher_create_cube(publisher%ptr, c_delay, cube)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_create_cube', status)
end subroutine

subroutine publisher_update_active_indices_1(publisher, delay, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(in) :: delay
  integer, intent(out), optional :: status
  integer(c_int) :: c_delay
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_delay = as_c_int(delay)
  code = raw_publisher_update_active_indices(publisher%ptr, c_delay)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_update_active_indices', status)
end subroutine

subroutine publisher_update_all_active_indices_1(publisher, status)
  type(hx_publisher), intent(in) :: publisher
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_publisher_update_all_active_indices(publisher%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_update_all_active_indices', status)
end subroutine

subroutine publisher_last_update_time_1(publisher, batch_element, delay, time, status)
  type(hx_publisher), intent(in) :: publisher
  integer(c_int32_t), intent(in) :: batch_element
  integer, intent(in) :: delay
  real(c_double), intent(inout) :: time
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_batch_element
  integer(c_int) :: c_delay
  real(c_double) :: c_time
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_batch_element = batch_element
  c_delay = as_c_int(delay)
  c_time = 0
  code = raw_publisher_last_update_time(publisher%ptr, c_batch_element, c_delay, c_time)
  if (code == HX_OK) then
    time = c_time
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_last_update_time', status)
end subroutine

subroutine publisher_last_update_time_2(publisher, batch_element, delay, time, status)
  type(hx_publisher), intent(in) :: publisher
  integer(c_int64_t), intent(in) :: batch_element
  integer, intent(in) :: delay
  real(c_double), intent(inout) :: time
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_batch_element
  integer(c_int) :: c_delay
  real(c_double) :: c_time
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_batch_element = batch_element
  c_delay = as_c_int(delay)
  c_time = 0
  code = raw_publisher_last_update_time(publisher%ptr, c_batch_element, c_delay, c_time)
  if (code == HX_OK) then
    time = c_time
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_last_update_time', status)
end subroutine

subroutine publisher_set_name_1(publisher, name, status)
  type(hx_publisher), intent(in) :: publisher
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_publisher_set_name(publisher%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_set_name', status)
end subroutine

subroutine publisher_statistics_1(publisher, statistics, status)
  type(hx_publisher), intent(in) :: publisher
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_publisher_statistics(publisher%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_statistics', status)
end subroutine

subroutine request_wait_1(request, status)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_request_wait(request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_request_wait', status)
end subroutine

subroutine request_test_1(request, done, status)
  type(hx_request), intent(inout) :: request
  logical, intent(inout) :: done
  integer, intent(out), optional :: status
  integer(c_int) :: c_done
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_done = 0
  code = raw_request_test(request%ptr, c_done)
  if (code == HX_OK) then
    done = c_done /= 0
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_request_test', status)
end subroutine

subroutine request_destroy_1(request, status)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_request_destroy(request%ptr)
  if (code == HX_OK) then
    request = hx_request()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_request_destroy', status)
end subroutine

subroutine space_create_1(context, callbacks, space, user, status)
  type(hx_context), intent(in) :: context
  type(hx_space_callbacks), intent(in) :: callbacks
  type(c_ptr), intent(in), optional :: user
  type(hx_space), intent(inout) :: space
  integer, intent(out), optional :: status
  type(c_ptr) :: c_user
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_user = c_null_ptr
  if (present(user)) c_user = user
  code = raw_space_create(context%ptr, callbacks, c_user, space%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_space_create', status)
end subroutine

subroutine space_create_cuda_1(context, device, space, options, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: device
  type(hx_cuda_options), intent(in), optional :: options
  type(hx_space), intent(inout) :: space
  integer, intent(out), optional :: status
  integer(c_int) :: c_device
  type(hx_cuda_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_device = as_c_int(device)
  if (present(options)) c_options = options
  code = raw_space_create_cuda(context%ptr, c_device, c_options, space%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_space_create_cuda', status)
end subroutine

subroutine space_create_hip_1(context, device, space, options, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: device
  type(hx_cuda_options), intent(in), optional :: options
  type(hx_space), intent(inout) :: space
  integer, intent(out), optional :: status
  integer(c_int) :: c_device
  type(hx_cuda_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_device = as_c_int(device)
  if (present(options)) c_options = options
  code = raw_space_create_hip(context%ptr, c_device, c_options, space%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_space_create_hip', status)
end subroutine

subroutine space_set_stream_1(space, stream, status)
  type(hx_space), intent(in) :: space
  type(c_ptr), intent(in), optional :: stream
  integer, intent(out), optional :: status
  type(c_ptr) :: c_stream
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_stream = c_null_ptr
  if (present(stream)) c_stream = stream
  code = raw_space_set_stream(space%ptr, c_stream)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_space_set_stream', status)
end subroutine

subroutine space_destroy_1(space, status)
  type(hx_space), intent(inout) :: space
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_space_destroy(space%ptr)
  if (code == HX_OK) then
    space = hx_space()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_space_destroy', status)
end subroutine

subroutine grid_create_from_tiles_1(context, axes, tiles, grid, options, status)
  type(hx_context), intent(in) :: context
  type(hx_axis), intent(in) :: axes(:)
  type(hx_tile), intent(in) :: tiles(:)
  type(hx_tile_options), intent(in), optional :: options
  type(hx_grid), intent(inout) :: grid
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int64_t) :: c_tile_count
  type(hx_tile_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(axes, 1, int64), c_int64_t)
  c_tile_count = int(ubound(tiles, 1, int64), c_int64_t)
  if (present(options)) c_options = options
  code = raw_grid_create_from_tiles(context%ptr, c_count, axes, c_tile_count, tiles, c_options, grid%ptr)
  if (code == HX_OK) then
    call note_grid(grid, context, axes, c_options%fortran_order, c_tile_count)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_create_from_tiles', status)
end subroutine

subroutine seams_cubed_sphere_1(axes, x, y, seams, status)
  type(hx_axis), intent(in) :: axes(:)
  integer, intent(in) :: x
  integer, intent(in) :: y
  type(hx_seam), intent(inout) :: seams(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: c_x
  integer(c_int) :: c_y
  type(hx_seam), allocatable :: c_seams(:)
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(axes, 1, int64), c_int64_t)
  c_x = as_c_int(x)
  c_y = as_c_int(y)
  if (holds(ubound(seams, 1, int64), int(HX_CUBE_SEAMS, int64), 'seams', &
      ok)) allocate (c_seams(int(HX_CUBE_SEAMS, int64)))
  code = raw_seams_cubed_sphere(c_count, axes, c_x, c_y, c_seams)
  if (code == HX_OK) then
    if (ok) seams(:int(HX_CUBE_SEAMS, int64)) = c_seams
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_seams_cubed_sphere', status)
end subroutine

subroutine seams_north_fold_1(axes, x, y, pivot, seam, status)
  type(hx_axis), intent(in) :: axes(:)
  integer, intent(in) :: x
  integer, intent(in) :: y
  integer, intent(in) :: pivot
  type(hx_seam), intent(inout) :: seam
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: c_x
  integer(c_int) :: c_y
  integer(c_int) :: c_pivot
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(axes, 1, int64), c_int64_t)
  c_x = as_c_int(x)
  c_y = as_c_int(y)
  c_pivot = as_c_int(pivot)
  code = raw_seams_north_fold(c_count, axes, c_x, c_y, c_pivot, seam)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_seams_north_fold', status)
end subroutine

subroutine field_on_tile_1(field, tile, view, status)
  type(hx_field), intent(in) :: field
  integer(c_int32_t), intent(in) :: tile
  type(hx_field), intent(inout) :: view
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_tile
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_tile = tile
  code = raw_field_on_tile(field%ptr, c_tile, view%ptr)
  if (code == HX_OK) then
    call note_alike(view, field)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_on_tile', status)
end subroutine

subroutine field_on_tile_2(field, tile, view, status)
  type(hx_field), intent(in) :: field
  integer(c_int64_t), intent(in) :: tile
  type(hx_field), intent(inout) :: view
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_tile
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_tile = tile
  code = raw_field_on_tile(field%ptr, c_tile, view%ptr)
  if (code == HX_OK) then
    call note_alike(view, field)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_on_tile', status)
end subroutine

subroutine grid_compute_owners_1(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int32_t), intent(in) :: panel
  integer(c_int32_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int32_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) call narrow(c_tiles, tiles, 'tiles', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_2(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int32_t), intent(in) :: panel
  integer(c_int32_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int64_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) tiles(:n_tiles) = c_tiles
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_3(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int32_t), intent(in) :: panel
  integer(c_int64_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int32_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) call narrow(c_tiles, tiles, 'tiles', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_4(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int32_t), intent(in) :: panel
  integer(c_int64_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int64_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) tiles(:n_tiles) = c_tiles
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_5(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int64_t), intent(in) :: panel
  integer(c_int32_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int32_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) call narrow(c_tiles, tiles, 'tiles', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_6(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int64_t), intent(in) :: panel
  integer(c_int32_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int64_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) tiles(:n_tiles) = c_tiles
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_7(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int64_t), intent(in) :: panel
  integer(c_int64_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int32_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) call narrow(c_tiles, tiles, 'tiles', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_compute_owners_8(grid, panel, cells, ranks, tiles, status)
  type(hx_grid), intent(in) :: grid
  integer(c_int64_t), intent(in) :: panel
  integer(c_int64_t), intent(in) :: cells(:)
  integer(c_int), intent(inout) :: ranks(:)
  integer(c_int64_t), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_panel
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_cells(:)
  integer(int64) :: n_cells
  integer(c_int64_t), allocatable :: c_tiles(:)
  integer(int64) :: n_tiles
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_panel = panel
  c_count = int(ubound(ranks, 1, int64), c_int64_t)
  n_cells = c_count * grid%notes%axes
  if (holds(ubound(cells, 1, int64), n_cells, 'cells', ok)) then
    allocate (c_cells(n_cells))
    c_cells(:) = cells(:n_cells)
  end if
  n_tiles = c_count
  if (holds(ubound(tiles, 1, int64), n_tiles, 'tiles', ok)) then
    allocate (c_tiles(n_tiles))
  end if
  code = raw_grid_compute_owners(grid%ptr, c_panel, c_count, c_cells, ranks, c_tiles)
  if (code == HX_OK) then
    if (ok) tiles(:n_tiles) = c_tiles
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_compute_owners', status)
end subroutine

subroutine grid_list_tiles_1(grid, tiles, status)
  type(hx_grid), intent(in) :: grid
  type(hx_tile), intent(inout) :: tiles(:)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(tiles, 1, int64), c_int64_t)
  code = raw_grid_list_tiles(grid%ptr, c_count, tiles)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_list_tiles', status)
end subroutine

subroutine grid_create_balanced_1(grid, weights, balanced, status)
  type(hx_grid), intent(in) :: grid
  real(c_double), intent(in) :: weights(:)
  type(hx_grid), intent(inout) :: balanced
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = int(ubound(weights, 1, int64), c_int64_t)
  code = raw_grid_create_balanced(grid%ptr, c_count, weights, balanced%ptr)
  if (code == HX_OK) then
    call note_balanced(balanced, grid)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_create_balanced', status)
end subroutine

subroutine field_create_part_1(whole, part, field, status)
  type(hx_field), intent(in) :: whole
  type(hx_part), intent(in) :: part
  type(hx_field), intent(inout) :: field
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_field_create_part(whole%ptr, part, field%ptr)
  if (code == HX_OK) then
    call note_alike(field, whole)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_create_part', status)
end subroutine

subroutine transfer_create_1(from, to, transfer, options, status)
  type(hx_field), intent(in) :: from
  type(hx_field), intent(in) :: to
  type(hx_transfer_options), intent(in), optional :: options
  type(hx_transfer), intent(inout) :: transfer
  integer, intent(out), optional :: status
  type(hx_transfer_options) :: c_options
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  if (present(options)) c_options = options
  code = raw_transfer_create(from%ptr, to%ptr, c_options, transfer%ptr)
  if (code == HX_OK) then
    transfer%fields = [views_of(from), views_of(to)]
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_transfer_create', status)
end subroutine

subroutine transfer_destroy_1(transfer, status)
  type(hx_transfer), intent(inout) :: transfer
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_transfer_destroy(transfer%ptr)
  if (code == HX_OK) then
    transfer = hx_transfer()
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_transfer_destroy', status)
end subroutine

subroutine transfer_set_name_1(transfer, name, status)
  type(hx_transfer), intent(in) :: transfer
  character(*), intent(in) :: name
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_transfer_set_name(transfer%ptr, trim(name) // c_null_char)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_transfer_set_name', status)
end subroutine

subroutine transfer_statistics_1(transfer, statistics, status)
  type(hx_transfer), intent(in) :: transfer
  type(hx_statistics), intent(inout) :: statistics
  integer, intent(out), optional :: status
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  code = raw_transfer_statistics(transfer%ptr, statistics)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_transfer_statistics', status)
end subroutine
