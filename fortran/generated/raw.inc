! Generated from halox.h by `cargo run -p halox-interfaces`.

interface
  function raw_block_create(context, grid, shape, block) bind(C, name='hx_block_create')
    import
    type(c_ptr), value :: context
    type(hx_triple), intent(in), optional :: grid
    type(hx_triple), intent(in), optional :: shape
    type(c_ptr), intent(inout), optional :: block
    integer(c_int) :: raw_block_create
  end function
  function raw_block_destroy(block) bind(C, name='hx_block_destroy')
    import
    type(c_ptr), value :: block
    integer(c_int) :: raw_block_destroy
  end function
  function raw_block_describe(block, info) bind(C, name='hx_block_describe')
    import
    type(c_ptr), value :: block
    type(hx_block_info), intent(inout), optional :: info
    integer(c_int) :: raw_block_describe
  end function
  function raw_block_comm_fortran(block, comm) bind(C, name='hx_block_comm_fortran')
    import
    type(c_ptr), value :: block
    integer(c_int), intent(inout), optional :: comm
    integer(c_int) :: raw_block_comm_fortran
  end function
  function raw_block_neighbor(shape, position, south, east, rank) bind(C, name='hx_block_neighbor')
    import
    type(hx_triple), intent(in), optional :: shape
    type(hx_triple), intent(in), optional :: position
    integer(c_int), value :: south
    integer(c_int), value :: east
    integer(c_int), intent(inout), optional :: rank
    integer(c_int) :: raw_block_neighbor
  end function
  function raw_border_create(block, layer, options, border) bind(C, name='hx_border_create')
    import
    type(c_ptr), value :: block
    type(hx_layer), intent(in), optional :: layer
    type(hx_border_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: border
    integer(c_int) :: raw_border_create
  end function
  function raw_border_destroy(border) bind(C, name='hx_border_destroy')
    import
    type(c_ptr), value :: border
    integer(c_int) :: raw_border_destroy
  end function
  function raw_border_exchange(border, array) bind(C, name='hx_border_exchange')
    import
    type(c_ptr), value :: border
    type(c_ptr), value :: array
    integer(c_int) :: raw_border_exchange
  end function
  function raw_border_begin(border, array, request) bind(C, name='hx_border_begin')
    import
    type(c_ptr), value :: border
    type(c_ptr), value :: array
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_border_begin
  end function
  function raw_border_count_mpi_requests(border, count) bind(C, name='hx_border_count_mpi_requests')
    import
    type(c_ptr), value :: border
    integer(c_int64_t), intent(inout), optional :: count
    integer(c_int) :: raw_border_count_mpi_requests
  end function
  function raw_border_set_name(border, name) bind(C, name='hx_border_set_name')
    import
    type(c_ptr), value :: border
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_border_set_name
  end function
  function raw_border_statistics(border, statistics) bind(C, name='hx_border_statistics')
    import
    type(c_ptr), value :: border
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_border_statistics
  end function
  function raw_publisher_save(publisher, path, format, time) bind(C, name='hx_publisher_save')
    import
    type(c_ptr), value :: publisher
    character(kind=c_char), intent(in) :: path(*)
    integer(c_int), value :: format
    real(c_double), value :: time
    integer(c_int) :: raw_publisher_save
  end function
  function raw_publisher_load(publisher, path, format) bind(C, name='hx_publisher_load')
    import
    type(c_ptr), value :: publisher
    character(kind=c_char), intent(in) :: path(*)
    integer(c_int), value :: format
    integer(c_int) :: raw_publisher_load
  end function
  function raw_grid_save(grid, path, count, names, arrays) bind(C, name='hx_grid_save')
    import
    type(c_ptr), value :: grid
    character(kind=c_char), intent(in) :: path(*)
    integer(c_int64_t), value :: count
    type(c_ptr), intent(in), optional :: names(*)
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_save
  end function
  function raw_grid_load(grid, path, count, names, arrays) bind(C, name='hx_grid_load')
    import
    type(c_ptr), value :: grid
    character(kind=c_char), intent(in) :: path(*)
    integer(c_int64_t), value :: count
    type(c_ptr), intent(in), optional :: names(*)
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_load
  end function
  function raw_context_thread_level(context, level) bind(C, name='hx_context_thread_level')
    import
    type(c_ptr), value :: context
    integer(c_int), intent(inout), optional :: level
    integer(c_int) :: raw_context_thread_level
  end function
  function raw_context_barrier(context) bind(C, name='hx_context_barrier')
    import
    type(c_ptr), value :: context
    integer(c_int) :: raw_context_barrier
  end function
  function raw_context_broadcast(context, type, root, count, data) bind(C, name='hx_context_broadcast')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: root
    integer(c_int64_t), value :: count
    type(c_ptr), value :: data
    integer(c_int) :: raw_context_broadcast
  end function
  function raw_context_all_reduce(context, type, op, count, send, receive) bind(C, &
      name='hx_context_all_reduce')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: op
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_all_reduce
  end function
  function raw_context_max_location(context, type, root, value, location) bind(C, &
      name='hx_context_max_location')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: root
    type(c_ptr), value :: value
    integer(c_int64_t), intent(inout), optional :: location
    integer(c_int) :: raw_context_max_location
  end function
  function raw_context_gather(context, type, root, count, send, receive) bind(C, name='hx_context_gather')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: root
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_gather
  end function
  function raw_context_scatter(context, type, root, count, send, receive) bind(C, name='hx_context_scatter')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: root
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_scatter
  end function
  function raw_context_gather_variable(context, type, root, count, sizes, send, receive) bind(C, &
      name='hx_context_gather_variable')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: root
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: sizes(*)
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_gather_variable
  end function
  function raw_context_scatter_variable(context, type, root, count, sizes, send, receive) bind(C, &
      name='hx_context_scatter_variable')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: root
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: sizes(*)
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_scatter_variable
  end function
  function raw_context_all_gather(context, type, count, send, receive) bind(C, name='hx_context_all_gather')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_all_gather
  end function
  function raw_context_all_to_all(context, type, count, send, receive) bind(C, name='hx_context_all_to_all')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_all_to_all
  end function
  function raw_context_neighbor(context, steps, rank) bind(C, name='hx_context_neighbor')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: steps
    integer(c_int), intent(inout), optional :: rank
    integer(c_int) :: raw_context_neighbor
  end function
  function raw_context_shift(context, type, steps, count, send, capacity, receive, received) bind(C, &
      name='hx_context_shift')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: steps
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    integer(c_int64_t), value :: capacity
    type(c_ptr), value :: receive
    integer(c_int64_t), intent(inout), optional :: received
    integer(c_int) :: raw_context_shift
  end function
  function raw_context_begin_shift(context, type, steps, count, send, receive, request) bind(C, &
      name='hx_context_begin_shift')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: steps
    integer(c_int64_t), value :: count
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_context_begin_shift
  end function
  function raw_context_swap(context, type, partner, count, data) bind(C, name='hx_context_swap')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    integer(c_int), value :: partner
    integer(c_int64_t), value :: count
    type(c_ptr), value :: data
    integer(c_int) :: raw_context_swap
  end function
  function raw_context_create_fortran(comm, options, context) bind(C, name='hx_context_create_fortran')
    import
    integer(c_int), value :: comm
    type(hx_context_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: context
    integer(c_int) :: raw_context_create_fortran
  end function
  function raw_context_attach_fortran(comm, context) bind(C, name='hx_context_attach_fortran')
    import
    integer(c_int), value :: comm
    type(c_ptr), intent(inout), optional :: context
    integer(c_int) :: raw_context_attach_fortran
  end function
  function raw_context_create_serial(context) bind(C, name='hx_context_create_serial')
    import
    type(c_ptr), intent(inout), optional :: context
    integer(c_int) :: raw_context_create_serial
  end function
  function raw_context_destroy(context) bind(C, name='hx_context_destroy')
    import
    type(c_ptr), value :: context
    integer(c_int) :: raw_context_destroy
  end function
  function raw_context_rank(context, rank) bind(C, name='hx_context_rank')
    import
    type(c_ptr), value :: context
    integer(c_int), intent(inout), optional :: rank
    integer(c_int) :: raw_context_rank
  end function
  function raw_context_size(context, size) bind(C, name='hx_context_size')
    import
    type(c_ptr), value :: context
    integer(c_int), intent(inout), optional :: size
    integer(c_int) :: raw_context_size
  end function
  function raw_context_set_parallel_for(context, parallel_for, user) bind(C, &
      name='hx_context_set_parallel_for')
    import
    type(c_ptr), value :: context
    type(c_funptr), value :: parallel_for
    type(c_ptr), value :: user
    integer(c_int) :: raw_context_set_parallel_for
  end function
  function raw_context_set_interrupt(context, interrupted, user) bind(C, name='hx_context_set_interrupt')
    import
    type(c_ptr), value :: context
    type(c_funptr), value :: interrupted
    type(c_ptr), value :: user
    integer(c_int) :: raw_context_set_interrupt
  end function
  function raw_distribution_create_block(context, size, distribution) bind(C, &
      name='hx_distribution_create_block')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_block
  end function
  function raw_distribution_create_cyclic(context, size, chunk, distribution) bind(C, &
      name='hx_distribution_create_cyclic')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    integer(c_int64_t), value :: chunk
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_cyclic
  end function
  function raw_distribution_create_from_sizes(context, size, count, sizes, distribution) bind(C, &
      name='hx_distribution_create_from_sizes')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: sizes(*)
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_from_sizes
  end function
  function raw_distribution_create_from_own_size(context, size, local_size, distribution) bind(C, &
      name='hx_distribution_create_from_own_size')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    integer(c_int64_t), value :: local_size
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_from_own_size
  end function
  function raw_distribution_create_from_own_range(context, size, first, local_size, distribution) bind(C, &
      name='hx_distribution_create_from_own_range')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    integer(c_int64_t), value :: first
    integer(c_int64_t), value :: local_size
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_from_own_range
  end function
  function raw_distribution_create_from_own_weight(context, size, weight, distribution) bind(C, &
      name='hx_distribution_create_from_own_weight')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    real(c_float), value :: weight
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_from_own_weight
  end function
  function raw_distribution_create_general(context, size, count, globals, distribution) bind(C, &
      name='hx_distribution_create_general')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: size
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: globals(*)
    type(c_ptr), intent(inout), optional :: distribution
    integer(c_int) :: raw_distribution_create_general
  end function
  function raw_distribution_destroy(distribution) bind(C, name='hx_distribution_destroy')
    import
    type(c_ptr), value :: distribution
    integer(c_int) :: raw_distribution_destroy
  end function
  function raw_distribution_describe(distribution, info) bind(C, name='hx_distribution_describe')
    import
    type(c_ptr), value :: distribution
    type(hx_distribution_info), intent(inout), optional :: info
    integer(c_int) :: raw_distribution_describe
  end function
  function raw_distribution_to_local(distribution, global, local) bind(C, name='hx_distribution_to_local')
    import
    type(c_ptr), value :: distribution
    integer(c_int64_t), value :: global
    integer(c_int64_t), intent(inout), optional :: local
    integer(c_int) :: raw_distribution_to_local
  end function
  function raw_distribution_to_global(distribution, local, global) bind(C, name='hx_distribution_to_global')
    import
    type(c_ptr), value :: distribution
    integer(c_int64_t), value :: local
    integer(c_int64_t), intent(inout), optional :: global
    integer(c_int) :: raw_distribution_to_global
  end function
  function raw_distribution_compute_owners(distribution, count, globals, owners) bind(C, &
      name='hx_distribution_compute_owners')
    import
    type(c_ptr), value :: distribution
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: globals(*)
    integer(c_int), intent(inout), optional :: owners(*)
    integer(c_int) :: raw_distribution_compute_owners
  end function
  function raw_field_create(grid, spec, field) bind(C, name='hx_field_create')
    import
    type(c_ptr), value :: grid
    type(hx_field_spec), intent(in), optional :: spec
    type(c_ptr), intent(inout), optional :: field
    integer(c_int) :: raw_field_create
  end function
  function raw_field_destroy(field) bind(C, name='hx_field_destroy')
    import
    type(c_ptr), value :: field
    integer(c_int) :: raw_field_destroy
  end function
  function raw_field_describe(field, info) bind(C, name='hx_field_describe')
    import
    type(c_ptr), value :: field
    type(hx_field_info), intent(inout), optional :: info
    integer(c_int) :: raw_field_describe
  end function
  function raw_field_describe_overlap(field, width, overlap) bind(C, name='hx_field_describe_overlap')
    import
    type(c_ptr), value :: field
    integer(c_int), value :: width
    type(hx_overlap), intent(inout), optional :: overlap
    integer(c_int) :: raw_field_describe_overlap
  end function
  function raw_field_allocate(field, data) bind(C, name='hx_field_allocate')
    import
    type(c_ptr), value :: field
    type(c_ptr), intent(inout), optional :: data
    integer(c_int) :: raw_field_allocate
  end function
  function raw_field_free(field, data) bind(C, name='hx_field_free')
    import
    type(c_ptr), value :: field
    type(c_ptr), value :: data
    integer(c_int) :: raw_field_free
  end function
  function raw_field_gather(field, root, array, global) bind(C, name='hx_field_gather')
    import
    type(c_ptr), value :: field
    integer(c_int), value :: root
    type(c_ptr), value :: array
    type(c_ptr), value :: global
    integer(c_int) :: raw_field_gather
  end function
  function raw_field_scatter(field, root, global, array) bind(C, name='hx_field_scatter')
    import
    type(c_ptr), value :: field
    integer(c_int), value :: root
    type(c_ptr), value :: global
    type(c_ptr), value :: array
    integer(c_int) :: raw_field_scatter
  end function
  function raw_grid_create(context, count, axes, options, grid) bind(C, name='hx_grid_create')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: count
    type(hx_axis), intent(in), optional :: axes(*)
    type(hx_grid_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: grid
    integer(c_int) :: raw_grid_create
  end function
  function raw_grid_destroy(grid) bind(C, name='hx_grid_destroy')
    import
    type(c_ptr), value :: grid
    integer(c_int) :: raw_grid_destroy
  end function
  function raw_grid_describe(grid, info) bind(C, name='hx_grid_describe')
    import
    type(c_ptr), value :: grid
    type(hx_grid_info), intent(inout), optional :: info
    integer(c_int) :: raw_grid_describe
  end function
  function raw_grid_set_name(grid, name) bind(C, name='hx_grid_set_name')
    import
    type(c_ptr), value :: grid
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_grid_set_name
  end function
  function raw_grid_statistics(grid, statistics) bind(C, name='hx_grid_statistics')
    import
    type(c_ptr), value :: grid
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_grid_statistics
  end function
  function raw_grid_exchange(grid, width, count, arrays) bind(C, name='hx_grid_exchange')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: width
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_exchange
  end function
  function raw_grid_begin(grid, width, count, arrays, request) bind(C, name='hx_grid_begin')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: width
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_grid_begin
  end function
  function raw_grid_exchange_reverse(grid, op, width, count, arrays) bind(C, &
      name='hx_grid_exchange_reverse')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: op
    integer(c_int), value :: width
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_exchange_reverse
  end function
  function raw_grid_begin_reverse(grid, op, width, count, arrays, request) bind(C, &
      name='hx_grid_begin_reverse')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: op
    integer(c_int), value :: width
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_grid_begin_reverse
  end function
  function raw_grid_exchange_adjoint(grid, width, count, arrays) bind(C, name='hx_grid_exchange_adjoint')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: width
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_exchange_adjoint
  end function
  function raw_grid_begin_adjoint(grid, width, count, arrays, request) bind(C, name='hx_grid_begin_adjoint')
    import
    type(c_ptr), value :: grid
    integer(c_int), value :: width
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_grid_begin_adjoint
  end function
  function raw_grid_exchange_shared_sum(grid, count, arrays) bind(C, name='hx_grid_exchange_shared_sum')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_exchange_shared_sum
  end function
  function raw_grid_begin_shared_sum(grid, count, arrays, request) bind(C, name='hx_grid_begin_shared_sum')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_grid_begin_shared_sum
  end function
  function raw_grid_exchange_shared_copy(grid, count, arrays) bind(C, name='hx_grid_exchange_shared_copy')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_grid_exchange_shared_copy
  end function
  function raw_grid_begin_shared_copy(grid, count, arrays, request) bind(C, &
      name='hx_grid_begin_shared_copy')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: count
    type(hx_grid_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_grid_begin_shared_copy
  end function
  function raw_halo_create(distribution, count, required, options, halo) bind(C, name='hx_halo_create')
    import
    type(c_ptr), value :: distribution
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: required(*)
    type(hx_halo_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: halo
    integer(c_int) :: raw_halo_create
  end function
  function raw_halo_create_from_columns(distribution, count, columns, locals, options, halo) bind(C, &
      name='hx_halo_create_from_columns')
    import
    type(c_ptr), value :: distribution
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: columns(*)
    integer(c_int64_t), intent(inout), optional :: locals(*)
    type(hx_halo_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: halo
    integer(c_int) :: raw_halo_create_from_columns
  end function
  function raw_halo_create_from_columns32(distribution, count, columns, locals, options, halo) bind(C, &
      name='hx_halo_create_from_columns32')
    import
    type(c_ptr), value :: distribution
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: columns(*)
    integer(c_int), intent(inout), optional :: locals(*)
    type(hx_halo_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: halo
    integer(c_int) :: raw_halo_create_from_columns32
  end function
  function raw_halo_create_from_lists(context, owned, ghosts, count, neighbors, halo) bind(C, &
      name='hx_halo_create_from_lists')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: owned
    integer(c_int64_t), value :: ghosts
    integer(c_int64_t), value :: count
    type(hx_halo_neighbor), intent(in), optional :: neighbors(*)
    type(c_ptr), intent(inout), optional :: halo
    integer(c_int) :: raw_halo_create_from_lists
  end function
  function raw_halo_destroy(halo) bind(C, name='hx_halo_destroy')
    import
    type(c_ptr), value :: halo
    integer(c_int) :: raw_halo_destroy
  end function
  function raw_halo_exchange(halo, count, arrays) bind(C, name='hx_halo_exchange')
    import
    type(c_ptr), value :: halo
    integer(c_int64_t), value :: count
    type(hx_halo_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_halo_exchange
  end function
  function raw_halo_begin(halo, count, arrays, request) bind(C, name='hx_halo_begin')
    import
    type(c_ptr), value :: halo
    integer(c_int64_t), value :: count
    type(hx_halo_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_halo_begin
  end function
  function raw_halo_exchange_reverse(halo, op, count, arrays) bind(C, name='hx_halo_exchange_reverse')
    import
    type(c_ptr), value :: halo
    integer(c_int), value :: op
    integer(c_int64_t), value :: count
    type(hx_halo_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_halo_exchange_reverse
  end function
  function raw_halo_begin_reverse(halo, op, count, arrays, request) bind(C, name='hx_halo_begin_reverse')
    import
    type(c_ptr), value :: halo
    integer(c_int), value :: op
    integer(c_int64_t), value :: count
    type(hx_halo_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_halo_begin_reverse
  end function
  function raw_halo_describe(halo, info) bind(C, name='hx_halo_describe')
    import
    type(c_ptr), value :: halo
    type(hx_halo_info), intent(inout), optional :: info
    integer(c_int) :: raw_halo_describe
  end function
  function raw_halo_slots(halo, count, slots) bind(C, name='hx_halo_slots')
    import
    type(c_ptr), value :: halo
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(inout), optional :: slots(*)
    integer(c_int) :: raw_halo_slots
  end function
  function raw_halo_ghost_columns(halo, count, columns) bind(C, name='hx_halo_ghost_columns')
    import
    type(c_ptr), value :: halo
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(inout), optional :: columns(*)
    integer(c_int) :: raw_halo_ghost_columns
  end function
  function raw_halo_provided(halo, count, provided) bind(C, name='hx_halo_provided')
    import
    type(c_ptr), value :: halo
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(inout), optional :: provided(*)
    integer(c_int) :: raw_halo_provided
  end function
  function raw_halo_set_name(halo, name) bind(C, name='hx_halo_set_name')
    import
    type(c_ptr), value :: halo
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_halo_set_name
  end function
  function raw_halo_statistics(halo, statistics) bind(C, name='hx_halo_statistics')
    import
    type(c_ptr), value :: halo
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_halo_statistics
  end function
  function raw_irregular_create(context, options, irregular) bind(C, name='hx_irregular_create')
    import
    type(c_ptr), value :: context
    type(hx_irregular_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: irregular
    integer(c_int) :: raw_irregular_create
  end function
  function raw_irregular_destroy(irregular) bind(C, name='hx_irregular_destroy')
    import
    type(c_ptr), value :: irregular
    integer(c_int) :: raw_irregular_destroy
  end function
  function raw_irregular_create_data_uniform(irregular, count, destinations, received) bind(C, &
      name='hx_irregular_create_data_uniform')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: destinations(*)
    integer(c_int64_t), intent(inout), optional :: received
    integer(c_int) :: raw_irregular_create_data_uniform
  end function
  function raw_irregular_create_data_uniform_grouped(irregular, count, counts, received) bind(C, &
      name='hx_irregular_create_data_uniform_grouped')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: counts(*)
    integer(c_int64_t), intent(inout), optional :: received
    integer(c_int) :: raw_irregular_create_data_uniform_grouped
  end function
  function raw_irregular_create_data_variable(irregular, count, destinations, sizes, received, &
      received_bytes) bind(C, name='hx_irregular_create_data_variable')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: destinations(*)
    integer(c_int64_t), intent(in), optional :: sizes(*)
    integer(c_int64_t), intent(inout), optional :: received
    integer(c_int64_t), intent(inout), optional :: received_bytes
    integer(c_int) :: raw_irregular_create_data_variable
  end function
  function raw_irregular_create_procs(irregular, count, ranks) bind(C, name='hx_irregular_create_procs')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: ranks(*)
    integer(c_int) :: raw_irregular_create_procs
  end function
  function raw_irregular_augment_data_uniform(irregular, count, destinations, received) bind(C, &
      name='hx_irregular_augment_data_uniform')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: destinations(*)
    integer(c_int64_t), intent(inout), optional :: received
    integer(c_int) :: raw_irregular_augment_data_uniform
  end function
  function raw_irregular_exchange_uniform(irregular, size, send, receive) bind(C, &
      name='hx_irregular_exchange_uniform')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: size
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_irregular_exchange_uniform
  end function
  function raw_irregular_begin_uniform(irregular, size, send, receive, request) bind(C, &
      name='hx_irregular_begin_uniform')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: size
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_irregular_begin_uniform
  end function
  function raw_irregular_exchange_variable(irregular, send, receive) bind(C, &
      name='hx_irregular_exchange_variable')
    import
    type(c_ptr), value :: irregular
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    integer(c_int) :: raw_irregular_exchange_variable
  end function
  function raw_irregular_begin_variable(irregular, send, receive, request) bind(C, &
      name='hx_irregular_begin_variable')
    import
    type(c_ptr), value :: irregular
    type(c_ptr), value :: send
    type(c_ptr), value :: receive
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_irregular_begin_variable
  end function
  function raw_irregular_exchange_replies(irregular, size, replies, answers) bind(C, &
      name='hx_irregular_exchange_replies')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: size
    type(c_ptr), value :: replies
    type(c_ptr), value :: answers
    integer(c_int) :: raw_irregular_exchange_replies
  end function
  function raw_irregular_begin_replies(irregular, size, replies, answers, request) bind(C, &
      name='hx_irregular_begin_replies')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: size
    type(c_ptr), value :: replies
    type(c_ptr), value :: answers
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_irregular_begin_replies
  end function
  function raw_irregular_migrate(irregular, count, destinations, size, send, received, arrived) bind(C, &
      name='hx_irregular_migrate')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: destinations(*)
    integer(c_int64_t), value :: size
    type(c_ptr), value :: send
    integer(c_int64_t), intent(inout), optional :: received
    type(c_ptr), intent(inout), optional :: arrived
    integer(c_int) :: raw_irregular_migrate
  end function
  function raw_irregular_sources(irregular, count, sources) bind(C, name='hx_irregular_sources')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int), intent(inout), optional :: sources(*)
    integer(c_int) :: raw_irregular_sources
  end function
  function raw_irregular_received_sizes(irregular, count, sizes) bind(C, name='hx_irregular_received_sizes')
    import
    type(c_ptr), value :: irregular
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(inout), optional :: sizes(*)
    integer(c_int) :: raw_irregular_received_sizes
  end function
  function raw_irregular_set_name(irregular, name) bind(C, name='hx_irregular_set_name')
    import
    type(c_ptr), value :: irregular
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_irregular_set_name
  end function
  function raw_irregular_statistics(irregular, statistics) bind(C, name='hx_irregular_statistics')
    import
    type(c_ptr), value :: irregular
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_irregular_statistics
  end function
  function raw_particles_create(grid, axes, options, particles) bind(C, name='hx_particles_create')
    import
    type(c_ptr), value :: grid
    type(hx_particles_axis), intent(in), optional :: axes(*)
    type(hx_particles_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: particles
    integer(c_int) :: raw_particles_create
  end function
  function raw_particles_destroy(particles) bind(C, name='hx_particles_destroy')
    import
    type(c_ptr), value :: particles
    integer(c_int) :: raw_particles_destroy
  end function
  function raw_particles_describe(particles, info) bind(C, name='hx_particles_describe')
    import
    type(c_ptr), value :: particles
    type(hx_particles_info), intent(inout), optional :: info
    integer(c_int) :: raw_particles_describe
  end function
  function raw_particles_set_name(particles, name) bind(C, name='hx_particles_set_name')
    import
    type(c_ptr), value :: particles
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_particles_set_name
  end function
  function raw_particles_statistics(particles, statistics) bind(C, name='hx_particles_statistics')
    import
    type(c_ptr), value :: particles
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_particles_statistics
  end function
  function raw_particles_plan_migration(particles, count, positions, owned) bind(C, &
      name='hx_particles_plan_migration')
    import
    type(c_ptr), value :: particles
    integer(c_int64_t), value :: count
    type(hx_positions), intent(in), optional :: positions
    integer(c_int64_t), intent(inout), optional :: owned
    integer(c_int) :: raw_particles_plan_migration
  end function
  function raw_particles_migrate(particles, count, positions, arrays) bind(C, name='hx_particles_migrate')
    import
    type(c_ptr), value :: particles
    integer(c_int64_t), value :: count
    type(hx_positions), intent(in), optional :: positions
    type(hx_halo_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_particles_migrate
  end function
  function raw_particles_plan_ghosts(particles, count, positions, cutoff, ghosts) bind(C, &
      name='hx_particles_plan_ghosts')
    import
    type(c_ptr), value :: particles
    integer(c_int64_t), value :: count
    type(hx_positions), intent(in), optional :: positions
    real(c_double), value :: cutoff
    integer(c_int64_t), intent(inout), optional :: ghosts
    integer(c_int) :: raw_particles_plan_ghosts
  end function
  function raw_particles_exchange(particles, count, positions, arrays) bind(C, name='hx_particles_exchange')
    import
    type(c_ptr), value :: particles
    integer(c_int64_t), value :: count
    type(hx_positions), intent(in), optional :: positions
    type(hx_halo_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_particles_exchange
  end function
  function raw_particles_begin(particles, count, positions, arrays, request) bind(C, &
      name='hx_particles_begin')
    import
    type(c_ptr), value :: particles
    integer(c_int64_t), value :: count
    type(hx_positions), intent(in), optional :: positions
    type(hx_halo_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_particles_begin
  end function
  function raw_particles_exchange_reverse(particles, op, count, arrays) bind(C, &
      name='hx_particles_exchange_reverse')
    import
    type(c_ptr), value :: particles
    integer(c_int), value :: op
    integer(c_int64_t), value :: count
    type(hx_halo_array), intent(in), optional :: arrays(*)
    integer(c_int) :: raw_particles_exchange_reverse
  end function
  function raw_particles_begin_reverse(particles, op, count, arrays, request) bind(C, &
      name='hx_particles_begin_reverse')
    import
    type(c_ptr), value :: particles
    integer(c_int), value :: op
    integer(c_int64_t), value :: count
    type(hx_halo_array), intent(in), optional :: arrays(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_particles_begin_reverse
  end function
  function raw_particles_set_box(particles, axes) bind(C, name='hx_particles_set_box')
    import
    type(c_ptr), value :: particles
    type(hx_particles_axis), intent(in), optional :: axes(*)
    integer(c_int) :: raw_particles_set_box
  end function
  function raw_particles_balance(particles, count, positions, weights) bind(C, name='hx_particles_balance')
    import
    type(c_ptr), value :: particles
    integer(c_int64_t), value :: count
    type(hx_positions), intent(in), optional :: positions
    real(c_double), intent(in), optional :: weights(*)
    integer(c_int) :: raw_particles_balance
  end function
  function raw_particles_list_faces(particles, axis, count, faces) bind(C, name='hx_particles_list_faces')
    import
    type(c_ptr), value :: particles
    integer(c_int), value :: axis
    integer(c_int64_t), value :: count
    real(c_double), intent(inout), optional :: faces(*)
    integer(c_int) :: raw_particles_list_faces
  end function
  function raw_plan_create(ranks, quantities, compress, plan) bind(C, name='hx_plan_create')
    import
    integer(c_int), value :: ranks
    integer(c_int64_t), intent(in), optional :: quantities(*)
    integer(c_int), value :: compress
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create
  end function
  function raw_plan_create_from_owners(ranks, count, owners, compress, plan) bind(C, &
      name='hx_plan_create_from_owners')
    import
    integer(c_int), value :: ranks
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: owners(*)
    integer(c_int), value :: compress
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_from_owners
  end function
  function raw_plan_create_compressed(other, plan) bind(C, name='hx_plan_create_compressed')
    import
    type(c_ptr), value :: other
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_compressed
  end function
  function raw_plan_create_scaled(other, factor, plan) bind(C, name='hx_plan_create_scaled')
    import
    type(c_ptr), value :: other
    integer(c_int64_t), value :: factor
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_scaled
  end function
  function raw_plan_create_expanded(other, counts, plan) bind(C, name='hx_plan_create_expanded')
    import
    type(c_ptr), value :: other
    integer(c_int64_t), intent(in), optional :: counts(*)
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_expanded
  end function
  function raw_plan_create_transposed(context, other, plan) bind(C, name='hx_plan_create_transposed')
    import
    type(c_ptr), value :: context
    type(c_ptr), value :: other
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_transposed
  end function
  function raw_plan_create_required(halo, plan) bind(C, name='hx_plan_create_required')
    import
    type(c_ptr), value :: halo
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_required
  end function
  function raw_plan_create_provided(halo, plan) bind(C, name='hx_plan_create_provided')
    import
    type(c_ptr), value :: halo
    type(c_ptr), intent(inout), optional :: plan
    integer(c_int) :: raw_plan_create_provided
  end function
  function raw_plan_destroy(plan) bind(C, name='hx_plan_destroy')
    import
    type(c_ptr), value :: plan
    integer(c_int) :: raw_plan_destroy
  end function
  function raw_plan_describe(plan, info) bind(C, name='hx_plan_describe')
    import
    type(c_ptr), value :: plan
    type(hx_plan_info), intent(inout), optional :: info
    integer(c_int) :: raw_plan_describe
  end function
  function raw_plan_get(plan, index, entry) bind(C, name='hx_plan_get')
    import
    type(c_ptr), value :: plan
    integer(c_int64_t), value :: index
    type(hx_plan_entry), intent(inout), optional :: entry
    integer(c_int) :: raw_plan_get
  end function
  function raw_context_exchange_by_plan(context, type, send_plan, send, receive_plan, receive) bind(C, &
      name='hx_context_exchange_by_plan')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    type(c_ptr), value :: send_plan
    type(c_ptr), value :: send
    type(c_ptr), value :: receive_plan
    type(c_ptr), value :: receive
    integer(c_int) :: raw_context_exchange_by_plan
  end function
  function raw_context_begin_by_plan(context, type, send_plan, send, receive_plan, receive, request) bind(C, &
      name='hx_context_begin_by_plan')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: type
    type(c_ptr), value :: send_plan
    type(c_ptr), value :: send
    type(c_ptr), value :: receive_plan
    type(c_ptr), value :: receive
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_context_begin_by_plan
  end function
  function raw_factorize2(ranks, x, y, grid) bind(C, name='hx_factorize2')
    import
    integer(c_int), value :: ranks
    real(c_double), value :: x
    real(c_double), value :: y
    integer(c_int), intent(inout), optional :: grid(*)
    integer(c_int) :: raw_factorize2
  end function
  function raw_factorize3(ranks, x, y, z, grid) bind(C, name='hx_factorize3')
    import
    integer(c_int), value :: ranks
    real(c_double), value :: x
    real(c_double), value :: y
    real(c_double), value :: z
    integer(c_int), intent(inout), optional :: grid(*)
    integer(c_int) :: raw_factorize3
  end function
  function raw_position2(ranks, rank, grid, position) bind(C, name='hx_position2')
    import
    integer(c_int), value :: ranks
    integer(c_int), value :: rank
    integer(c_int), intent(in), optional :: grid(*)
    integer(c_int), intent(inout), optional :: position(*)
    integer(c_int) :: raw_position2
  end function
  function raw_position3(ranks, rank, grid, position) bind(C, name='hx_position3')
    import
    integer(c_int), value :: ranks
    integer(c_int), value :: rank
    integer(c_int), intent(in), optional :: grid(*)
    integer(c_int), intent(inout), optional :: position(*)
    integer(c_int) :: raw_position3
  end function
  function raw_publisher_create(block, layer, levels, options, publisher) bind(C, &
      name='hx_publisher_create')
    import
    type(c_ptr), value :: block
    type(hx_layer), intent(in), optional :: layer
    integer(c_int), value :: levels
    type(hx_publisher_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: publisher
    integer(c_int) :: raw_publisher_create
  end function
  function raw_publisher_create_for_field(field, levels, options, publisher) bind(C, &
      name='hx_publisher_create_for_field')
    import
    type(c_ptr), value :: field
    integer(c_int), value :: levels
    type(hx_publisher_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: publisher
    integer(c_int) :: raw_publisher_create_for_field
  end function
  function raw_publisher_destroy(publisher) bind(C, name='hx_publisher_destroy')
    import
    type(c_ptr), value :: publisher
    integer(c_int) :: raw_publisher_destroy
  end function
  function raw_publisher_increase_time_level(publisher) bind(C, name='hx_publisher_increase_time_level')
    import
    type(c_ptr), value :: publisher
    integer(c_int) :: raw_publisher_increase_time_level
  end function
  function raw_publisher_publish(publisher, activity, time) bind(C, name='hx_publisher_publish')
    import
    type(c_ptr), value :: publisher
    type(c_ptr), value :: activity
    real(c_double), value :: time
    integer(c_int) :: raw_publisher_publish
  end function
  function raw_publisher_acquire(publisher, data) bind(C, name='hx_publisher_acquire')
    import
    type(c_ptr), value :: publisher
    type(c_ptr), intent(inout), optional :: data
    integer(c_int) :: raw_publisher_acquire
  end function
  function raw_publisher_commit(publisher, time) bind(C, name='hx_publisher_commit')
    import
    type(c_ptr), value :: publisher
    real(c_double), value :: time
    integer(c_int) :: raw_publisher_commit
  end function
  function raw_publisher_edit(publisher, delay, data) bind(C, name='hx_publisher_edit')
    import
    type(c_ptr), value :: publisher
    integer(c_int), value :: delay
    type(c_ptr), intent(inout), optional :: data
    integer(c_int) :: raw_publisher_edit
  end function
  function raw_publisher_copy_forward(publisher, time) bind(C, name='hx_publisher_copy_forward')
    import
    type(c_ptr), value :: publisher
    real(c_double), value :: time
    integer(c_int) :: raw_publisher_copy_forward
  end function
  function raw_publisher_exchange_borders(publisher, delay) bind(C, name='hx_publisher_exchange_borders')
    import
    type(c_ptr), value :: publisher
    integer(c_int), value :: delay
    integer(c_int) :: raw_publisher_exchange_borders
  end function
  function raw_publisher_is_exchange_finished(publisher, delay, done) bind(C, &
      name='hx_publisher_is_exchange_finished')
    import
    type(c_ptr), value :: publisher
    integer(c_int), value :: delay
    integer(c_int), intent(inout), optional :: done
    integer(c_int) :: raw_publisher_is_exchange_finished
  end function
  function raw_publisher_wait(publisher, delay) bind(C, name='hx_publisher_wait')
    import
    type(c_ptr), value :: publisher
    integer(c_int), value :: delay
    integer(c_int) :: raw_publisher_wait
  end function
  function raw_publisher_create_cube(publisher, delay, cube) bind(C, name='hx_publisher_create_cube')
    import
    type(c_ptr), value :: publisher
    integer(c_int), value :: delay
    type(hx_cube), intent(inout), optional :: cube
    integer(c_int) :: raw_publisher_create_cube
  end function
  function raw_publisher_update_active_indices(publisher, delay) bind(C, &
      name='hx_publisher_update_active_indices')
    import
    type(c_ptr), value :: publisher
    integer(c_int), value :: delay
    integer(c_int) :: raw_publisher_update_active_indices
  end function
  function raw_publisher_update_all_active_indices(publisher) bind(C, &
      name='hx_publisher_update_all_active_indices')
    import
    type(c_ptr), value :: publisher
    integer(c_int) :: raw_publisher_update_all_active_indices
  end function
  function raw_publisher_last_update_time(publisher, batch_element, delay, time) bind(C, &
      name='hx_publisher_last_update_time')
    import
    type(c_ptr), value :: publisher
    integer(c_int64_t), value :: batch_element
    integer(c_int), value :: delay
    real(c_double), intent(inout), optional :: time
    integer(c_int) :: raw_publisher_last_update_time
  end function
  function raw_publisher_set_name(publisher, name) bind(C, name='hx_publisher_set_name')
    import
    type(c_ptr), value :: publisher
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_publisher_set_name
  end function
  function raw_publisher_statistics(publisher, statistics) bind(C, name='hx_publisher_statistics')
    import
    type(c_ptr), value :: publisher
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_publisher_statistics
  end function
  function raw_request_wait(request) bind(C, name='hx_request_wait')
    import
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_request_wait
  end function
  function raw_request_test(request, done) bind(C, name='hx_request_test')
    import
    type(c_ptr), intent(inout), optional :: request
    integer(c_int), intent(inout), optional :: done
    integer(c_int) :: raw_request_test
  end function
  function raw_request_destroy(request) bind(C, name='hx_request_destroy')
    import
    type(c_ptr), value :: request
    integer(c_int) :: raw_request_destroy
  end function
  function raw_space_create(context, callbacks, user, space) bind(C, name='hx_space_create')
    import
    type(c_ptr), value :: context
    type(hx_space_callbacks), intent(in), optional :: callbacks
    type(c_ptr), value :: user
    type(c_ptr), intent(inout), optional :: space
    integer(c_int) :: raw_space_create
  end function
  function raw_space_create_cuda(context, device, options, space) bind(C, name='hx_space_create_cuda')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: device
    type(hx_cuda_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: space
    integer(c_int) :: raw_space_create_cuda
  end function
  function raw_space_create_hip(context, device, options, space) bind(C, name='hx_space_create_hip')
    import
    type(c_ptr), value :: context
    integer(c_int), value :: device
    type(hx_cuda_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: space
    integer(c_int) :: raw_space_create_hip
  end function
  function raw_space_set_stream(space, stream) bind(C, name='hx_space_set_stream')
    import
    type(c_ptr), value :: space
    type(c_ptr), value :: stream
    integer(c_int) :: raw_space_set_stream
  end function
  function raw_space_destroy(space) bind(C, name='hx_space_destroy')
    import
    type(c_ptr), value :: space
    integer(c_int) :: raw_space_destroy
  end function
  function raw_last_error() bind(C, name='hx_last_error')
    import
    type(c_ptr) :: raw_last_error
  end function
  function raw_version() bind(C, name='hx_version')
    import
    type(c_ptr) :: raw_version
  end function
  function raw_grid_create_from_tiles(context, count, axes, tile_count, tiles, options, grid) bind(C, &
      name='hx_grid_create_from_tiles')
    import
    type(c_ptr), value :: context
    integer(c_int64_t), value :: count
    type(hx_axis), intent(in), optional :: axes(*)
    integer(c_int64_t), value :: tile_count
    type(hx_tile), intent(in), optional :: tiles(*)
    type(hx_tile_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: grid
    integer(c_int) :: raw_grid_create_from_tiles
  end function
  function raw_seams_cubed_sphere(count, axes, x, y, seams) bind(C, name='hx_seams_cubed_sphere')
    import
    integer(c_int64_t), value :: count
    type(hx_axis), intent(in), optional :: axes(*)
    integer(c_int), value :: x
    integer(c_int), value :: y
    type(hx_seam), intent(inout), optional :: seams(*)
    integer(c_int) :: raw_seams_cubed_sphere
  end function
  function raw_seams_north_fold(count, axes, x, y, pivot, seam) bind(C, name='hx_seams_north_fold')
    import
    integer(c_int64_t), value :: count
    type(hx_axis), intent(in), optional :: axes(*)
    integer(c_int), value :: x
    integer(c_int), value :: y
    integer(c_int), value :: pivot
    type(hx_seam), intent(inout), optional :: seam
    integer(c_int) :: raw_seams_north_fold
  end function
  function raw_field_on_tile(field, tile, view) bind(C, name='hx_field_on_tile')
    import
    type(c_ptr), value :: field
    integer(c_int64_t), value :: tile
    type(c_ptr), intent(in), optional :: view
    integer(c_int) :: raw_field_on_tile
  end function
  function raw_grid_compute_owners(grid, panel, count, cells, ranks, tiles) bind(C, &
      name='hx_grid_compute_owners')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: panel
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(in), optional :: cells(*)
    integer(c_int), intent(inout), optional :: ranks(*)
    integer(c_int64_t), intent(inout), optional :: tiles(*)
    integer(c_int) :: raw_grid_compute_owners
  end function
  function raw_grid_list_tiles(grid, count, tiles) bind(C, name='hx_grid_list_tiles')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: count
    type(hx_tile), intent(inout), optional :: tiles(*)
    integer(c_int) :: raw_grid_list_tiles
  end function
  function raw_grid_create_balanced(grid, count, weights, balanced) bind(C, name='hx_grid_create_balanced')
    import
    type(c_ptr), value :: grid
    integer(c_int64_t), value :: count
    real(c_double), intent(in), optional :: weights(*)
    type(c_ptr), intent(inout), optional :: balanced
    integer(c_int) :: raw_grid_create_balanced
  end function
  function raw_field_create_part(whole, part, field) bind(C, name='hx_field_create_part')
    import
    type(c_ptr), value :: whole
    type(hx_part), intent(in), optional :: part
    type(c_ptr), intent(inout), optional :: field
    integer(c_int) :: raw_field_create_part
  end function
  function raw_transfer_create(from, to, options, transfer) bind(C, name='hx_transfer_create')
    import
    type(c_ptr), value :: from
    type(c_ptr), value :: to
    type(hx_transfer_options), intent(in), optional :: options
    type(c_ptr), intent(inout), optional :: transfer
    integer(c_int) :: raw_transfer_create
  end function
  function raw_transfer_exchange(transfer, op, per_tile, from, to) bind(C, name='hx_transfer_exchange')
    import
    type(c_ptr), value :: transfer
    integer(c_int), value :: op
    integer(c_int64_t), value :: per_tile
    type(c_ptr), intent(in), optional :: from(*)
    type(c_ptr), intent(inout), optional :: to(*)
    integer(c_int) :: raw_transfer_exchange
  end function
  function raw_transfer_begin(transfer, op, per_tile, from, to, request) bind(C, name='hx_transfer_begin')
    import
    type(c_ptr), value :: transfer
    integer(c_int), value :: op
    integer(c_int64_t), value :: per_tile
    type(c_ptr), intent(in), optional :: from(*)
    type(c_ptr), intent(inout), optional :: to(*)
    type(c_ptr), intent(inout), optional :: request
    integer(c_int) :: raw_transfer_begin
  end function
  function raw_transfer_destroy(transfer) bind(C, name='hx_transfer_destroy')
    import
    type(c_ptr), value :: transfer
    integer(c_int) :: raw_transfer_destroy
  end function
  function raw_transfer_set_name(transfer, name) bind(C, name='hx_transfer_set_name')
    import
    type(c_ptr), value :: transfer
    character(kind=c_char), intent(in) :: name(*)
    integer(c_int) :: raw_transfer_set_name
  end function
  function raw_transfer_statistics(transfer, statistics) bind(C, name='hx_transfer_statistics')
    import
    type(c_ptr), value :: transfer
    type(hx_statistics), intent(inout), optional :: statistics
    integer(c_int) :: raw_transfer_statistics
  end function
end interface
