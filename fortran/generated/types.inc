! Generated from halox.h by `cargo run -p halox-interfaces`.

integer, parameter, public :: HX_MAX_AXES = 6
integer, parameter, public :: HX_DROP = -1
integer, parameter, public :: HX_SUM_OF_VALUES = 4
integer, parameter, public :: HX_NEGATE = 5
integer, parameter, public :: HX_CUBE_SEAMS = 24
integer, parameter, public :: HX_OK = 0
integer, parameter, public :: HX_ERROR_ARGUMENT = 1
integer, parameter, public :: HX_ERROR_MISMATCH = 2
integer, parameter, public :: HX_ERROR_STATE = 3
integer, parameter, public :: HX_ERROR_MEMORY = 4
integer, parameter, public :: HX_ERROR_MPI = 5
integer, parameter, public :: HX_ERROR_TIMEOUT = 6
integer, parameter, public :: HX_ERROR_FILE = 7
integer, parameter, public :: HX_ERROR_DEVICE = 8
integer, parameter, public :: HX_ERROR_INTERNAL = 9
integer, parameter, public :: HX_CHECKPOINT_BATCH_MAJOR = 1
integer, parameter, public :: HX_CHECKPOINT_LEVEL_MAJOR = 2
integer, parameter, public :: HX_CHECKPOINT_EXACT = 3
integer, parameter, public :: HX_BYTE = 1
integer, parameter, public :: HX_INT8 = 2
integer, parameter, public :: HX_UINT8 = 3
integer, parameter, public :: HX_INT16 = 4
integer, parameter, public :: HX_UINT16 = 5
integer, parameter, public :: HX_INT32 = 6
integer, parameter, public :: HX_UINT32 = 7
integer, parameter, public :: HX_INT64 = 8
integer, parameter, public :: HX_UINT64 = 9
integer, parameter, public :: HX_FLOAT = 10
integer, parameter, public :: HX_DOUBLE = 11
integer, parameter, public :: HX_FLOAT_COMPLEX = 12
integer, parameter, public :: HX_DOUBLE_COMPLEX = 13
integer, parameter, public :: HX_SUM = 1
integer, parameter, public :: HX_MIN = 2
integer, parameter, public :: HX_MAX = 3
integer, parameter, public :: HX_REPLACE = 6
integer, parameter, public :: HX_WALL_LEAVE = 0
integer, parameter, public :: HX_WALL_CONSTANT = 1
integer, parameter, public :: HX_WALL_REPEAT = 2
integer, parameter, public :: HX_WALL_EVEN = 3
integer, parameter, public :: HX_WALL_ODD = 4
integer, parameter, public :: HX_WALL_EVEN_ABOUT_POINT = 5
integer, parameter, public :: HX_WALL_ODD_ABOUT_POINT = 6
integer, parameter, public :: HX_WALL_SLIP = 7
integer, parameter, public :: HX_PIVOT_F = 1
integer, parameter, public :: HX_PIVOT_T = 2

type, bind(C), public :: hx_triple
  integer(c_int) :: rows = 0
  integer(c_int) :: columns = 0
  integer(c_int) :: batches = 0
end type

type, bind(C), public :: hx_block_info
  type(hx_triple) :: grid = hx_triple()
  type(hx_triple) :: shape = hx_triple()
  type(hx_triple) :: start = hx_triple()
  type(hx_triple) :: position = hx_triple()
  integer(c_int) :: rank = 0
  integer(c_int) :: global_rank = 0
  integer(c_int) :: in_grid = 0
  integer(c_int) :: neighbor_count = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_layer
  integer(c_int64_t) :: nx = 0
  integer(c_int64_t) :: ny = 0
  integer(c_int64_t) :: nf = 0
  integer(c_int64_t) :: nbatch = 0
  integer(c_int64_t) :: left = 0
  integer(c_int64_t) :: right = 0
  integer(c_int64_t) :: down = 0
  integer(c_int64_t) :: up = 0
end type

type, bind(C), public :: hx_border_options
  integer(c_int64_t) :: mpi_requests = 0
  integer(c_int64_t) :: reserved(7) = 0
end type

type, bind(C), public :: hx_statistics
  integer(c_int64_t) :: exchanges = 0
  integer(c_int64_t) :: bytes_self = 0
  integer(c_int64_t) :: bytes_mailbox = 0
  integer(c_int64_t) :: bytes_direct = 0
  integer(c_int64_t) :: bytes_mpi = 0
  integer(c_int64_t) :: staging_bytes = 0
  real(c_double) :: pack_seconds = 0
  real(c_double) :: wait_seconds = 0
  integer(c_int64_t) :: most_awaited = 0
  integer(c_int64_t) :: reserved(7) = 0
end type

type, bind(C), public :: hx_grid_array
  type(c_ptr) :: field = c_null_ptr
  type(c_ptr) :: data = c_null_ptr
end type

type, bind(C), public :: hx_context_options
  real(c_double) :: timeout = 0
  integer(c_int64_t) :: split_bytes = 0
  integer(c_int64_t) :: no_shared_memory = 0
  integer(c_int64_t) :: timing = 0
  integer(c_int64_t) :: reserved(12) = 0
end type

type, bind(C), public :: hx_distribution_info
  integer(c_int64_t) :: size = 0
  integer(c_int64_t) :: local_size = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_field_axis
  integer(c_int64_t) :: halo(2) = 0
  integer(c_int64_t) :: nodal = 0
  integer(c_int64_t) :: allocated = 0
  integer(c_int) :: wall(2) = 0
  type(c_ptr) :: constant(2) = c_null_ptr
  integer(c_int64_t) :: reserved(1) = 0
end type

type, bind(C), public :: hx_field_spec
  integer(c_int) :: type = 0
  integer(c_int) :: components = 0
  integer(c_int64_t) :: halo = 0
  integer(c_int64_t) :: batch = 0
  integer(c_int64_t) :: star = 0
  type(hx_field_axis) :: axes(HX_MAX_AXES) = hx_field_axis()
  type(c_ptr) :: hole = c_null_ptr
  type(c_ptr) :: along = c_null_ptr
  integer(c_int64_t) :: reserved(2) = 0
end type

type, bind(C), public :: hx_box
  integer(c_int64_t) :: begin(HX_MAX_AXES) = 0
  integer(c_int64_t) :: end(HX_MAX_AXES) = 0
end type

type, bind(C), public :: hx_field_info
  integer(c_int64_t) :: element_bytes = 0
  integer(c_int64_t) :: length = 0
  integer(c_int64_t) :: global_length = 0
  integer(c_int64_t) :: extent(HX_MAX_AXES) = 0
  integer(c_int64_t) :: stride(HX_MAX_AXES) = 0
  integer(c_int64_t) :: batch_stride = 0
  type(hx_box) :: own = hx_box()
  integer(c_int64_t) :: origin(HX_MAX_AXES) = 0
  integer(c_int64_t) :: panel = 0
  integer(c_int64_t) :: offset = 0
  integer(c_int64_t) :: reserved(10) = 0
end type

type, bind(C), public :: hx_overlap
  type(hx_box) :: core = hx_box()
  integer(c_int64_t) :: rim_count = 0
  type(hx_box) :: rim(12) = hx_box()
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_axis
  integer(c_int64_t) :: cells = 0
  integer(c_int64_t) :: periodic = 0
  integer(c_int64_t) :: tiles = 0
  type(c_ptr) :: sizes = c_null_ptr
  integer(c_int64_t) :: own_start = 0
  integer(c_int64_t) :: own_cells = 0
  integer(c_int64_t) :: reserved(2) = 0
end type

type, bind(C), public :: hx_grid_options
  integer(c_int64_t) :: fortran_order = 1
  integer(c_int64_t) :: first_axis_ranks = 0
  integer(c_int64_t) :: cartesian = 0
  integer(c_int64_t) :: own_tiles = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_grid_info
  integer(c_int64_t) :: axes = 0
  integer(c_int64_t) :: start(HX_MAX_AXES) = 0
  integer(c_int64_t) :: cells(HX_MAX_AXES) = 0
  integer(c_int64_t) :: position(HX_MAX_AXES) = 0
  integer(c_int64_t) :: tiles(HX_MAX_AXES) = 0
  integer(c_int64_t) :: tile_count = 0
  integer(c_int64_t) :: reserved(11) = 0
end type

type, bind(C), public :: hx_halo_options
  integer(c_int64_t) :: keep_order = 0
  integer(c_int64_t) :: reserved(7) = 0
end type

type, bind(C), public :: hx_halo_neighbor
  integer(c_int) :: rank = 0
  integer(c_int64_t) :: send_count = 0
  type(c_ptr) :: send = c_null_ptr
  integer(c_int64_t) :: receive_count = 0
  type(c_ptr) :: receive = c_null_ptr
end type

type, bind(C), public :: hx_halo_array
  type(c_ptr) :: owned = c_null_ptr
  type(c_ptr) :: ghosts = c_null_ptr
  integer(c_int) :: type = 0
  integer(c_int) :: components = 0
end type

type, bind(C), public :: hx_halo_info
  integer(c_int64_t) :: owned = 0
  integer(c_int64_t) :: ghosts = 0
  integer(c_int64_t) :: provided = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_irregular_options
  integer(c_int64_t) :: may_drop = 0
  integer(c_int64_t) :: reserved(7) = 0
end type

type, bind(C), public :: hx_particles_axis
  real(c_double) :: low = 0
  real(c_double) :: high = 0
  type(c_ptr) :: faces = c_null_ptr
  integer(c_int64_t) :: reserved(5) = 0
end type

type, bind(C), public :: hx_particles_options
  integer(c_int64_t) :: may_drop = 0
  integer(c_int64_t) :: reserved(7) = 0
end type

type, bind(C), public :: hx_particles_info
  real(c_double) :: low(3) = 0
  real(c_double) :: high(3) = 0
  integer(c_int64_t) :: owned = 0
  integer(c_int64_t) :: ghosts = 0
  integer(c_int64_t) :: dropped = 0
  integer(c_int64_t) :: room = 0
  integer(c_int64_t) :: axes = 0
  integer(c_int64_t) :: with_ghosts = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_positions
  type(c_ptr) :: axis(3) = c_null_ptr
  integer(c_int) :: type = 0
  integer(c_int) :: stride = 0
end type

type, bind(C), public :: hx_plan_info
  integer(c_int64_t) :: entries = 0
  integer(c_int64_t) :: total = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_plan_entry
  integer(c_int) :: rank = 0
  integer(c_int64_t) :: quantity = 0
  integer(c_int64_t) :: offset = 0
end type

type, bind(C), public :: hx_publisher_options
  integer(c_int64_t) :: sparse = 0
  integer(c_int64_t) :: array_length = 0
  integer(c_int64_t) :: reserved(6) = 0
end type

type, bind(C), public :: hx_active
  integer(c_int32_t) :: index = 0
  real(c_float) :: value = 0
end type

type, bind(C), public :: hx_cube
  type(c_ptr) :: data = c_null_ptr
  integer(c_int64_t) :: length = 0
  type(c_ptr) :: active_counts = c_null_ptr
  type(c_ptr) :: active = c_null_ptr
  integer(c_int64_t) :: batch = 0
  integer(c_int64_t) :: reserved(3) = 0
end type

type, bind(C), public :: hx_move
  integer(c_int64_t) :: count = 0
  integer(c_int64_t) :: element_bytes = 0
  type(c_ptr) :: from = c_null_ptr
  type(c_ptr) :: from_indexes = c_null_ptr
  type(c_ptr) :: to = c_null_ptr
  type(c_ptr) :: to_indexes = c_null_ptr
end type

type, bind(C), public :: hx_combine
  integer(c_int64_t) :: count = 0
  integer(c_int64_t) :: element_bytes = 0
  integer(c_int) :: type = 0
  integer(c_int) :: op = 0
  type(c_ptr) :: from = c_null_ptr
  type(c_ptr) :: starts = c_null_ptr
  type(c_ptr) :: positions = c_null_ptr
  type(c_ptr) :: to = c_null_ptr
  type(c_ptr) :: targets = c_null_ptr
end type

type, bind(C), public :: hx_boxes
  integer(c_int64_t) :: threads = 0
  integer(c_int64_t) :: count = 0
  type(c_ptr) :: table = c_null_ptr
  type(c_ptr) :: further_arrays = c_null_ptr
  type(c_ptr) :: arrays(64) = c_null_ptr
end type

type, bind(C), public :: hx_space_callbacks
  type(c_funptr) :: contains = c_null_funptr
  type(c_funptr) :: allocate = c_null_funptr
  type(c_funptr) :: release = c_null_funptr
  type(c_funptr) :: copy = c_null_funptr
  type(c_funptr) :: launch_move = c_null_funptr
  type(c_funptr) :: launch_combine = c_null_funptr
  type(c_funptr) :: synchronize = c_null_funptr
  integer(c_int64_t) :: known_to_mpi = 0
  type(c_funptr) :: launch_boxes = c_null_funptr
  integer(c_int64_t) :: reserved(7) = 0
end type

type, bind(C), public :: hx_cuda_options
  integer(c_int64_t) :: gpu_aware_mpi = 0
  integer(c_int64_t) :: early_return = 0
  integer(c_int64_t) :: uses_host_memory = 0
  integer(c_int64_t) :: reserved(5) = 0
end type

type, bind(C), public :: hx_tile
  type(hx_box) :: cells = hx_box()
  integer(c_int64_t) :: panel = 0
  integer(c_int64_t) :: reserved(3) = 0
end type

type, bind(C), public :: hx_seam
  integer(c_int64_t) :: panel = 0
  type(hx_box) :: cells = hx_box()
  integer(c_int64_t) :: from_panel = 0
  integer(c_int64_t) :: axis(HX_MAX_AXES) = 0
  integer(c_int64_t) :: step(HX_MAX_AXES) = 0
  integer(c_int64_t) :: offset(HX_MAX_AXES) = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_tile_options
  integer(c_int64_t) :: fortran_order = 1
  integer(c_int64_t) :: seam_count = 0
  type(c_ptr) :: seams = c_null_ptr
  integer(c_int64_t) :: may_overlap = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_part
  integer(c_int64_t) :: reach(2, HX_MAX_AXES) = 0
  integer(c_int64_t) :: star = 0
  integer(c_int64_t) :: first_batch = 0
  integer(c_int64_t) :: batch_count = 0
  integer(c_int64_t) :: first_component = 0
  integer(c_int64_t) :: component_count = 0
  integer(c_int64_t) :: reserved(4) = 0
end type

type, bind(C), public :: hx_transfer_options
  integer(c_int64_t) :: ghosts = 0
  type(c_ptr) :: axes = c_null_ptr
  integer(c_int64_t) :: reserved(6) = 0
end type

public :: hx_task
abstract interface
  subroutine hx_task(index, job) bind(C)
    import
    integer(c_int64_t), value :: index
    type(c_ptr), value :: job
  end subroutine
end interface

public :: hx_parallel_for
abstract interface
  subroutine hx_parallel_for(count, task, job, user) bind(C)
    import
    integer(c_int64_t), value :: count
    type(c_funptr), value :: task
    type(c_ptr), value :: job
    type(c_ptr), value :: user
  end subroutine
end interface

public :: hx_interrupted
abstract interface
  function hx_interrupted(user) bind(C)
    import
    type(c_ptr), value :: user
    integer(c_int) :: hx_interrupted
  end function
end interface
