! Generated from halox.h by `cargo run -p halox-interfaces`.

public :: hx_block_create
interface hx_block_create
  module procedure block_create_1
end interface

public :: hx_block_destroy
interface hx_block_destroy
  module procedure block_destroy_1
end interface

public :: hx_block_describe
interface hx_block_describe
  module procedure block_describe_1
end interface

public :: hx_block_comm_fortran
interface hx_block_comm_fortran
  module procedure block_comm_fortran_1
end interface

public :: hx_block_neighbor
interface hx_block_neighbor
  module procedure block_neighbor_1
end interface

public :: hx_border_create
interface hx_border_create
  module procedure border_create_1
end interface

public :: hx_border_destroy
interface hx_border_destroy
  module procedure border_destroy_1
end interface

public :: hx_border_count_mpi_requests
interface hx_border_count_mpi_requests
  module procedure border_count_mpi_requests_1, border_count_mpi_requests_2
end interface

public :: hx_border_set_name
interface hx_border_set_name
  module procedure border_set_name_1
end interface

public :: hx_border_statistics
interface hx_border_statistics
  module procedure border_statistics_1
end interface

public :: hx_publisher_save
interface hx_publisher_save
  module procedure publisher_save_1
end interface

public :: hx_publisher_load
interface hx_publisher_load
  module procedure publisher_load_1
end interface

public :: hx_context_thread_level
interface hx_context_thread_level
  module procedure context_thread_level_1
end interface

public :: hx_context_barrier
interface hx_context_barrier
  module procedure context_barrier_1
end interface

public :: hx_context_neighbor
interface hx_context_neighbor
  module procedure context_neighbor_1
end interface

public :: hx_context_create_fortran
interface hx_context_create_fortran
  module procedure context_create_fortran_1
end interface

public :: hx_context_attach_fortran
interface hx_context_attach_fortran
  module procedure context_attach_fortran_1
end interface

public :: hx_context_create_serial
interface hx_context_create_serial
  module procedure context_create_serial_1
end interface

public :: hx_context_destroy
interface hx_context_destroy
  module procedure context_destroy_1
end interface

public :: hx_context_rank
interface hx_context_rank
  module procedure context_rank_1
end interface

public :: hx_context_size
interface hx_context_size
  module procedure context_size_1
end interface

public :: hx_context_set_parallel_for
interface hx_context_set_parallel_for
  module procedure context_set_parallel_for_1
end interface

public :: hx_context_set_interrupt
interface hx_context_set_interrupt
  module procedure context_set_interrupt_1
end interface

public :: hx_distribution_create_block
interface hx_distribution_create_block
  module procedure distribution_create_block_1, distribution_create_block_2
end interface

public :: hx_distribution_create_cyclic
interface hx_distribution_create_cyclic
  module procedure distribution_create_cyclic_1, distribution_create_cyclic_2, distribution_create_cyclic_3, &
      distribution_create_cyclic_4
end interface

public :: hx_distribution_create_from_sizes
interface hx_distribution_create_from_sizes
  module procedure distribution_create_from_sizes_1, distribution_create_from_sizes_2, &
      distribution_create_from_sizes_3, distribution_create_from_sizes_4
end interface

public :: hx_distribution_create_from_own_size
interface hx_distribution_create_from_own_size
  module procedure distribution_create_from_own_size_1, distribution_create_from_own_size_2, &
      distribution_create_from_own_size_3, distribution_create_from_own_size_4
end interface

public :: hx_distribution_create_from_own_range
interface hx_distribution_create_from_own_range
  module procedure distribution_create_from_own_range_1, distribution_create_from_own_range_2, &
      distribution_create_from_own_range_3, distribution_create_from_own_range_4, &
      distribution_create_from_own_range_5, distribution_create_from_own_range_6, &
      distribution_create_from_own_range_7, distribution_create_from_own_range_8
end interface

public :: hx_distribution_create_from_own_weight
interface hx_distribution_create_from_own_weight
  module procedure distribution_create_from_own_weight_1, distribution_create_from_own_weight_2
end interface

public :: hx_distribution_create_general
interface hx_distribution_create_general
  module procedure distribution_create_general_1, distribution_create_general_2, &
      distribution_create_general_3, distribution_create_general_4
end interface

public :: hx_distribution_destroy
interface hx_distribution_destroy
  module procedure distribution_destroy_1
end interface

public :: hx_distribution_describe
interface hx_distribution_describe
  module procedure distribution_describe_1
end interface

public :: hx_distribution_to_local
interface hx_distribution_to_local
  module procedure distribution_to_local_1, distribution_to_local_2, distribution_to_local_3, &
      distribution_to_local_4
end interface

public :: hx_distribution_to_global
interface hx_distribution_to_global
  module procedure distribution_to_global_1, distribution_to_global_2, distribution_to_global_3, &
      distribution_to_global_4
end interface

public :: hx_distribution_compute_owners
interface hx_distribution_compute_owners
  module procedure distribution_compute_owners_1, distribution_compute_owners_2
end interface

public :: hx_field_create
interface hx_field_create
  module procedure field_create_1
end interface

public :: hx_field_destroy
interface hx_field_destroy
  module procedure field_destroy_1
end interface

public :: hx_field_describe
interface hx_field_describe
  module procedure field_describe_1
end interface

public :: hx_field_describe_overlap
interface hx_field_describe_overlap
  module procedure field_describe_overlap_1
end interface

public :: hx_grid_create
interface hx_grid_create
  module procedure grid_create_1
end interface

public :: hx_grid_destroy
interface hx_grid_destroy
  module procedure grid_destroy_1
end interface

public :: hx_grid_describe
interface hx_grid_describe
  module procedure grid_describe_1
end interface

public :: hx_grid_set_name
interface hx_grid_set_name
  module procedure grid_set_name_1
end interface

public :: hx_grid_statistics
interface hx_grid_statistics
  module procedure grid_statistics_1
end interface

public :: hx_grid_exchange
interface hx_grid_exchange
  module procedure grid_exchange_1
end interface

public :: hx_grid_begin
interface hx_grid_begin
  module procedure grid_begin_1
end interface

public :: hx_grid_exchange_reverse
interface hx_grid_exchange_reverse
  module procedure grid_exchange_reverse_1
end interface

public :: hx_grid_begin_reverse
interface hx_grid_begin_reverse
  module procedure grid_begin_reverse_1
end interface

public :: hx_grid_exchange_adjoint
interface hx_grid_exchange_adjoint
  module procedure grid_exchange_adjoint_1
end interface

public :: hx_grid_begin_adjoint
interface hx_grid_begin_adjoint
  module procedure grid_begin_adjoint_1
end interface

public :: hx_grid_exchange_shared_sum
interface hx_grid_exchange_shared_sum
  module procedure grid_exchange_shared_sum_1
end interface

public :: hx_grid_begin_shared_sum
interface hx_grid_begin_shared_sum
  module procedure grid_begin_shared_sum_1
end interface

public :: hx_grid_exchange_shared_copy
interface hx_grid_exchange_shared_copy
  module procedure grid_exchange_shared_copy_1
end interface

public :: hx_grid_begin_shared_copy
interface hx_grid_begin_shared_copy
  module procedure grid_begin_shared_copy_1
end interface

public :: hx_halo_create
interface hx_halo_create
  module procedure halo_create_1, halo_create_2
end interface

public :: hx_halo_create_from_columns
interface hx_halo_create_from_columns
  module procedure halo_create_from_columns_1, halo_create_from_columns_2, halo_create_from_columns_3, &
      halo_create_from_columns_4
end interface

public :: hx_halo_create_from_columns32
interface hx_halo_create_from_columns32
  module procedure halo_create_from_columns32_1, halo_create_from_columns32_2
end interface

public :: hx_halo_create_from_lists
interface hx_halo_create_from_lists
  module procedure halo_create_from_lists_1, halo_create_from_lists_2, halo_create_from_lists_3, &
      halo_create_from_lists_4
end interface

public :: hx_halo_destroy
interface hx_halo_destroy
  module procedure halo_destroy_1
end interface

public :: hx_halo_exchange
interface hx_halo_exchange
  module procedure halo_exchange_1
end interface

public :: hx_halo_begin
interface hx_halo_begin
  module procedure halo_begin_1
end interface

public :: hx_halo_exchange_reverse
interface hx_halo_exchange_reverse
  module procedure halo_exchange_reverse_1
end interface

public :: hx_halo_begin_reverse
interface hx_halo_begin_reverse
  module procedure halo_begin_reverse_1
end interface

public :: hx_halo_describe
interface hx_halo_describe
  module procedure halo_describe_1
end interface

public :: hx_halo_slots
interface hx_halo_slots
  module procedure halo_slots_1, halo_slots_2
end interface

public :: hx_halo_ghost_columns
interface hx_halo_ghost_columns
  module procedure halo_ghost_columns_1, halo_ghost_columns_2
end interface

public :: hx_halo_provided
interface hx_halo_provided
  module procedure halo_provided_1, halo_provided_2
end interface

public :: hx_halo_set_name
interface hx_halo_set_name
  module procedure halo_set_name_1
end interface

public :: hx_halo_statistics
interface hx_halo_statistics
  module procedure halo_statistics_1
end interface

public :: hx_irregular_create
interface hx_irregular_create
  module procedure irregular_create_1
end interface

public :: hx_irregular_destroy
interface hx_irregular_destroy
  module procedure irregular_destroy_1
end interface

public :: hx_irregular_create_data_uniform
interface hx_irregular_create_data_uniform
  module procedure irregular_create_data_uniform_1, irregular_create_data_uniform_2
end interface

public :: hx_irregular_create_data_uniform_grouped
interface hx_irregular_create_data_uniform_grouped
  module procedure irregular_create_data_uniform_grouped_1, irregular_create_data_uniform_grouped_2, &
      irregular_create_data_uniform_grouped_3, irregular_create_data_uniform_grouped_4, &
      irregular_create_data_uniform_grouped_5, irregular_create_data_uniform_grouped_6, &
      irregular_create_data_uniform_grouped_7, irregular_create_data_uniform_grouped_8
end interface

public :: hx_irregular_create_data_variable
interface hx_irregular_create_data_variable
  module procedure irregular_create_data_variable_1, irregular_create_data_variable_2, &
      irregular_create_data_variable_3, irregular_create_data_variable_4, irregular_create_data_variable_5, &
      irregular_create_data_variable_6, irregular_create_data_variable_7, irregular_create_data_variable_8
end interface

public :: hx_irregular_create_procs
interface hx_irregular_create_procs
  module procedure irregular_create_procs_1
end interface

public :: hx_irregular_augment_data_uniform
interface hx_irregular_augment_data_uniform
  module procedure irregular_augment_data_uniform_1, irregular_augment_data_uniform_2
end interface

public :: hx_irregular_exchange_uniform
interface hx_irregular_exchange_uniform
  module procedure irregular_exchange_uniform_1
end interface

public :: hx_irregular_begin_uniform
interface hx_irregular_begin_uniform
  module procedure irregular_begin_uniform_2
end interface

public :: hx_irregular_exchange_variable
interface hx_irregular_exchange_variable
  module procedure irregular_exchange_variable_1
end interface

public :: hx_irregular_begin_variable
interface hx_irregular_begin_variable
  module procedure irregular_begin_variable_2
end interface

public :: hx_irregular_exchange_replies
interface hx_irregular_exchange_replies
  module procedure irregular_exchange_replies_1
end interface

public :: hx_irregular_begin_replies
interface hx_irregular_begin_replies
  module procedure irregular_begin_replies_2
end interface

public :: hx_irregular_sources
interface hx_irregular_sources
  module procedure irregular_sources_1
end interface

public :: hx_irregular_received_sizes
interface hx_irregular_received_sizes
  module procedure irregular_received_sizes_1, irregular_received_sizes_2
end interface

public :: hx_irregular_set_name
interface hx_irregular_set_name
  module procedure irregular_set_name_1
end interface

public :: hx_irregular_statistics
interface hx_irregular_statistics
  module procedure irregular_statistics_1
end interface

public :: hx_particles_create
interface hx_particles_create
  module procedure particles_create_1
end interface

public :: hx_particles_destroy
interface hx_particles_destroy
  module procedure particles_destroy_1
end interface

public :: hx_particles_describe
interface hx_particles_describe
  module procedure particles_describe_1
end interface

public :: hx_particles_set_name
interface hx_particles_set_name
  module procedure particles_set_name_1
end interface

public :: hx_particles_statistics
interface hx_particles_statistics
  module procedure particles_statistics_1
end interface

public :: hx_particles_plan_migration
interface hx_particles_plan_migration
  module procedure particles_plan_migration_1, particles_plan_migration_2, particles_plan_migration_3, &
      particles_plan_migration_4
end interface

public :: hx_particles_migrate
interface hx_particles_migrate
  module procedure particles_migrate_1
end interface

public :: hx_particles_plan_ghosts
interface hx_particles_plan_ghosts
  module procedure particles_plan_ghosts_1, particles_plan_ghosts_2, particles_plan_ghosts_3, &
      particles_plan_ghosts_4
end interface

public :: hx_particles_exchange
interface hx_particles_exchange
  module procedure particles_exchange_1
end interface

public :: hx_particles_begin
interface hx_particles_begin
  module procedure particles_begin_1
end interface

public :: hx_particles_exchange_reverse
interface hx_particles_exchange_reverse
  module procedure particles_exchange_reverse_1
end interface

public :: hx_particles_begin_reverse
interface hx_particles_begin_reverse
  module procedure particles_begin_reverse_1
end interface

public :: hx_particles_set_box
interface hx_particles_set_box
  module procedure particles_set_box_1
end interface

public :: hx_particles_balance
interface hx_particles_balance
  module procedure particles_balance_1, particles_balance_2
end interface

public :: hx_particles_list_faces
interface hx_particles_list_faces
  module procedure particles_list_faces_1
end interface

public :: hx_plan_create
interface hx_plan_create
  module procedure plan_create_1, plan_create_2
end interface

public :: hx_plan_create_from_owners
interface hx_plan_create_from_owners
  module procedure plan_create_from_owners_1
end interface

public :: hx_plan_create_compressed
interface hx_plan_create_compressed
  module procedure plan_create_compressed_1
end interface

public :: hx_plan_create_scaled
interface hx_plan_create_scaled
  module procedure plan_create_scaled_1, plan_create_scaled_2
end interface

public :: hx_plan_create_expanded
interface hx_plan_create_expanded
  module procedure plan_create_expanded_1, plan_create_expanded_2
end interface

public :: hx_plan_create_transposed
interface hx_plan_create_transposed
  module procedure plan_create_transposed_1
end interface

public :: hx_plan_create_required
interface hx_plan_create_required
  module procedure plan_create_required_1
end interface

public :: hx_plan_create_provided
interface hx_plan_create_provided
  module procedure plan_create_provided_1
end interface

public :: hx_plan_destroy
interface hx_plan_destroy
  module procedure plan_destroy_1
end interface

public :: hx_plan_describe
interface hx_plan_describe
  module procedure plan_describe_1
end interface

public :: hx_plan_get
interface hx_plan_get
  module procedure plan_get_1, plan_get_2
end interface

public :: hx_factorize2
interface hx_factorize2
  module procedure factorize2_1
end interface

public :: hx_factorize3
interface hx_factorize3
  module procedure factorize3_1
end interface

public :: hx_position2
interface hx_position2
  module procedure position2_1
end interface

public :: hx_position3
interface hx_position3
  module procedure position3_1
end interface

public :: hx_publisher_create
interface hx_publisher_create
  module procedure publisher_create_1
end interface

public :: hx_publisher_create_for_field
interface hx_publisher_create_for_field
  module procedure publisher_create_for_field_1
end interface

public :: hx_publisher_destroy
interface hx_publisher_destroy
  module procedure publisher_destroy_1
end interface

public :: hx_publisher_increase_time_level
interface hx_publisher_increase_time_level
  module procedure publisher_increase_time_level_1
end interface

public :: hx_publisher_commit
interface hx_publisher_commit
  module procedure publisher_commit_1
end interface

public :: hx_publisher_copy_forward
interface hx_publisher_copy_forward
  module procedure publisher_copy_forward_1
end interface

public :: hx_publisher_exchange_borders
interface hx_publisher_exchange_borders
  module procedure publisher_exchange_borders_1
end interface

public :: hx_publisher_is_exchange_finished
interface hx_publisher_is_exchange_finished
  module procedure publisher_is_exchange_finished_1
end interface

public :: hx_publisher_wait
interface hx_publisher_wait
  module procedure publisher_wait_1
end interface

public :: hx_publisher_create_cube
interface hx_publisher_create_cube
  module procedure publisher_create_cube_1
end interface

public :: hx_publisher_update_active_indices
interface hx_publisher_update_active_indices
  module procedure publisher_update_active_indices_1
end interface

public :: hx_publisher_update_all_active_indices
interface hx_publisher_update_all_active_indices
  module procedure publisher_update_all_active_indices_1
end interface

public :: hx_publisher_last_update_time
interface hx_publisher_last_update_time
  module procedure publisher_last_update_time_1, publisher_last_update_time_2
end interface

public :: hx_publisher_set_name
interface hx_publisher_set_name
  module procedure publisher_set_name_1
end interface

public :: hx_publisher_statistics
interface hx_publisher_statistics
  module procedure publisher_statistics_1
end interface

public :: hx_request_wait
interface hx_request_wait
  module procedure request_wait_1
end interface

public :: hx_request_test
interface hx_request_test
  module procedure request_test_1
end interface

public :: hx_request_destroy
interface hx_request_destroy
  module procedure request_destroy_1
end interface

public :: hx_space_create
interface hx_space_create
  module procedure space_create_1
end interface

public :: hx_space_create_cuda
interface hx_space_create_cuda
  module procedure space_create_cuda_1
end interface

public :: hx_space_create_hip
interface hx_space_create_hip
  module procedure space_create_hip_1
end interface

public :: hx_space_set_stream
interface hx_space_set_stream
  module procedure space_set_stream_1
end interface

public :: hx_space_destroy
interface hx_space_destroy
  module procedure space_destroy_1
end interface

public :: hx_grid_create_from_tiles
interface hx_grid_create_from_tiles
  module procedure grid_create_from_tiles_1
end interface

public :: hx_seams_cubed_sphere
interface hx_seams_cubed_sphere
  module procedure seams_cubed_sphere_1
end interface

public :: hx_seams_north_fold
interface hx_seams_north_fold
  module procedure seams_north_fold_1
end interface

public :: hx_field_on_tile
interface hx_field_on_tile
  module procedure field_on_tile_1, field_on_tile_2
end interface

public :: hx_grid_compute_owners
interface hx_grid_compute_owners
  module procedure grid_compute_owners_1, grid_compute_owners_2, grid_compute_owners_3, &
      grid_compute_owners_4, grid_compute_owners_5, grid_compute_owners_6, grid_compute_owners_7, &
      grid_compute_owners_8
end interface

public :: hx_grid_list_tiles
interface hx_grid_list_tiles
  module procedure grid_list_tiles_1
end interface

public :: hx_grid_create_balanced
interface hx_grid_create_balanced
  module procedure grid_create_balanced_1
end interface

public :: hx_field_create_part
interface hx_field_create_part
  module procedure field_create_part_1
end interface

public :: hx_transfer_create
interface hx_transfer_create
  module procedure transfer_create_1
end interface

public :: hx_transfer_destroy
interface hx_transfer_destroy
  module procedure transfer_destroy_1
end interface

public :: hx_transfer_set_name
interface hx_transfer_set_name
  module procedure transfer_set_name_1
end interface

public :: hx_transfer_statistics
interface hx_transfer_statistics
  module procedure transfer_statistics_1
end interface
