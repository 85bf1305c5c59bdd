! Generated from halox.h by `cargo run -p halox-interfaces`.

type, public :: hx_block
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_border
  type(c_ptr) :: ptr = c_null_ptr
  type(array_layout) :: layout = array_layout()
end type

type, public :: hx_context
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_distribution
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_field
  type(c_ptr) :: ptr = c_null_ptr
  type(array_layout) :: layout = array_layout()
  type(grid_notes) :: grid = grid_notes()
end type

type, public :: hx_grid
  type(c_ptr) :: ptr = c_null_ptr
  type(grid_notes) :: notes = grid_notes()
end type

type, public :: hx_halo
  type(c_ptr) :: ptr = c_null_ptr
  type(hx_halo_info) :: info = hx_halo_info()
end type

type, public :: hx_irregular
  type(c_ptr) :: ptr = c_null_ptr
  integer(int64), pointer :: traffic(:) => null()
end type

type, public :: hx_particles
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_plan
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_publisher
  type(c_ptr) :: ptr = c_null_ptr
  type(array_layout) :: layout = array_layout()
end type

type, public :: hx_request
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_space
  type(c_ptr) :: ptr = c_null_ptr
end type

type, public :: hx_transfer
  type(c_ptr) :: ptr = c_null_ptr
  type(view_notes) :: fields(2) = view_notes()
end type
