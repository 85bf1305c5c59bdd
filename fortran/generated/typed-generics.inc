! Generated from halox.h by `cargo run -p halox-interfaces`.

public :: hx_border_exchange
interface hx_border_exchange
  module procedure border_exchange_1
end interface

public :: hx_border_begin
interface hx_border_begin
  module procedure border_begin_1
end interface

public :: hx_context_broadcast
interface hx_context_broadcast
  module procedure context_broadcast_1
end interface

public :: hx_context_all_reduce
interface hx_context_all_reduce
  module procedure context_all_reduce_1
end interface

public :: hx_context_max_location
interface hx_context_max_location
  module procedure context_max_location_1, context_max_location_2
end interface

public :: hx_context_gather
interface hx_context_gather
  module procedure context_gather_1
end interface

public :: hx_context_scatter
interface hx_context_scatter
  module procedure context_scatter_1
end interface

public :: hx_context_gather_variable
interface hx_context_gather_variable
  module procedure context_gather_variable_1, context_gather_variable_2
end interface

public :: hx_context_scatter_variable
interface hx_context_scatter_variable
  module procedure context_scatter_variable_1, context_scatter_variable_2
end interface

public :: hx_context_all_gather
interface hx_context_all_gather
  module procedure context_all_gather_1
end interface

public :: hx_context_all_to_all
interface hx_context_all_to_all
  module procedure context_all_to_all_1
end interface

public :: hx_context_shift
interface hx_context_shift
  module procedure context_shift_1, context_shift_2
end interface

public :: hx_context_begin_shift
interface hx_context_begin_shift
  module procedure context_begin_shift_1
end interface

public :: hx_context_swap
interface hx_context_swap
  module procedure context_swap_1
end interface

public :: hx_field_gather
interface hx_field_gather
  module procedure field_gather_1
end interface

public :: hx_field_scatter
interface hx_field_scatter
  module procedure field_scatter_1
end interface

public :: hx_grid_exchange
interface hx_grid_exchange
  module procedure grid_exchange_2
end interface

public :: hx_grid_begin
interface hx_grid_begin
  module procedure grid_begin_2
end interface

public :: hx_grid_exchange_reverse
interface hx_grid_exchange_reverse
  module procedure grid_exchange_reverse_2
end interface

public :: hx_grid_begin_reverse
interface hx_grid_begin_reverse
  module procedure grid_begin_reverse_2
end interface

public :: hx_grid_exchange_adjoint
interface hx_grid_exchange_adjoint
  module procedure grid_exchange_adjoint_2
end interface

public :: hx_grid_begin_adjoint
interface hx_grid_begin_adjoint
  module procedure grid_begin_adjoint_2
end interface

public :: hx_grid_exchange_shared_sum
interface hx_grid_exchange_shared_sum
  module procedure grid_exchange_shared_sum_2
end interface

public :: hx_grid_begin_shared_sum
interface hx_grid_begin_shared_sum
  module procedure grid_begin_shared_sum_2
end interface

public :: hx_grid_exchange_shared_copy
interface hx_grid_exchange_shared_copy
  module procedure grid_exchange_shared_copy_2
end interface

public :: hx_grid_begin_shared_copy
interface hx_grid_begin_shared_copy
  module procedure grid_begin_shared_copy_2
end interface

public :: hx_halo_exchange
interface hx_halo_exchange
  module procedure halo_exchange_2
end interface

public :: hx_halo_begin
interface hx_halo_begin
  module procedure halo_begin_2
end interface

public :: hx_halo_exchange_reverse
interface hx_halo_exchange_reverse
  module procedure halo_exchange_reverse_2
end interface

public :: hx_halo_begin_reverse
interface hx_halo_begin_reverse
  module procedure halo_begin_reverse_2
end interface

public :: hx_irregular_begin_uniform
interface hx_irregular_begin_uniform
  module procedure irregular_begin_uniform_1
end interface

public :: hx_irregular_begin_variable
interface hx_irregular_begin_variable
  module procedure irregular_begin_variable_1
end interface

public :: hx_irregular_begin_replies
interface hx_irregular_begin_replies
  module procedure irregular_begin_replies_1
end interface

public :: hx_context_exchange_by_plan
interface hx_context_exchange_by_plan
  module procedure context_exchange_by_plan_1
end interface

public :: hx_context_begin_by_plan
interface hx_context_begin_by_plan
  module procedure context_begin_by_plan_1
end interface

public :: hx_publisher_publish
interface hx_publisher_publish
  module procedure publisher_publish_1
end interface
