! What the wrappers remember and ask about objects. A null handle needs nothing: the library refuses it.
module halox_notes
  use halox_raw
  use halox_errors
  use halox_arrays
  use halox_handles
  implicit none

  ! The entries of an hx_irregular's traffic, which copies of the handle share.
  integer, parameter :: RANK_COUNT = 1, DATUMS_OUT = 2, DATUMS_IN = 3, BYTES_OUT = 4, BYTES_IN = 5

contains

  integer(int64) function ranks_of(context)
    type(hx_context), intent(in) :: context
    integer(c_int) :: ranks
    ranks = 0
    ranks_of = 0
    if (raw_context_size(context%ptr, ranks) == HX_OK) ranks_of = ranks
  end function

  integer function rank_in(context)
    type(hx_context), intent(in) :: context
    integer(c_int) :: rank
    rank = 0
    rank_in = -1
    if (raw_context_rank(context%ptr, rank) == HX_OK) rank_in = rank
  end function

  integer(int64) function on_root(context, root, need)
    type(hx_context), intent(in) :: context
    integer, intent(in) :: root
    integer(int64), intent(in) :: need
    on_root = merge(need, 0_int64, rank_in(context) == root)
  end function

  ! Rounded up, so that an array which does not divide among the ranks is too short.
  integer(int64) function share_of(context, count)
    type(hx_context), intent(in) :: context
    integer(int64), intent(in) :: count
    integer(int64) :: ranks
    ranks = max(ranks_of(context), 1_int64)
    share_of = (count + ranks - 1) / ranks
  end function

  pure integer(int64) function sum_of(sizes)
    integer(int64), allocatable, intent(in) :: sizes(:)
    sum_of = 0
    if (allocated(sizes)) sum_of = sum(sizes)
  end function

  integer(int64) function total_of(plan)
    type(hx_plan), intent(in) :: plan
    type(hx_plan_info) :: info
    total_of = 0
    if (raw_plan_describe(plan%ptr, info) == HX_OK) total_of = info%total
  end function

  subroutine note_irregular(irregular, context)
    type(hx_irregular), intent(inout) :: irregular
    type(hx_context), intent(in) :: context
    allocate (irregular%traffic(BYTES_IN), source=0_int64)
    irregular%traffic(RANK_COUNT) = ranks_of(context)
  end subroutine

  subroutine note_plan(irregular, sent, received, sent_bytes, received_bytes)
    type(hx_irregular), intent(in) :: irregular
    integer(int64), intent(in) :: sent, received
    integer(int64), intent(in), optional :: sent_bytes, received_bytes
    if (.not. associated(irregular%traffic)) return
    irregular%traffic(DATUMS_OUT:) = [sent, received, 0_int64, 0_int64]
    if (present(sent_bytes)) irregular%traffic(BYTES_OUT) = sent_bytes
    if (present(received_bytes)) irregular%traffic(BYTES_IN) = received_bytes
  end subroutine

  pure integer(int64) function traffic_of(irregular, entry)
    type(hx_irregular), intent(in) :: irregular
    integer, intent(in) :: entry
    traffic_of = 0
    if (associated(irregular%traffic)) traffic_of = irregular%traffic(entry)
  end function

  function layer_layout(layer) result(layout)
    type(hx_layer), intent(in) :: layer
    type(array_layout) :: layout
    layout = array_layout(type=HX_FLOAT, layers=layer%nbatch)
    call add_dimension(layout, 1_int64, layer%nf)
    call add_dimension(layout, 1 - layer%left, layer%left + layer%nx + layer%right)
    call add_dimension(layout, 1 - layer%up, layer%up + layer%ny + layer%down)
    call add_dimension(layout, 1_int64, layer%nbatch)
  end function

  subroutine note_grid(grid, context, axes, fortran_order, tiles)
    type(hx_grid), intent(inout) :: grid
    type(hx_context), intent(in) :: context
    type(hx_axis), intent(in) :: axes(:)
    integer(int64), intent(in) :: fortran_order
    integer(int64), intent(in), optional :: tiles
    grid%notes = grid_notes(axes=size(axes), rank=rank_in(context), reversed=fortran_order == 0)
    grid%notes%cells(:size(axes)) = axes%cells
    if (present(tiles)) grid%notes%tiles = tiles
  end subroutine

  subroutine note_balanced(balanced, grid)
    type(hx_grid), intent(inout) :: balanced
    type(hx_grid), intent(in) :: grid
    type(hx_grid_info) :: info
    balanced%notes = grid%notes
    if (raw_grid_describe(balanced%ptr, info) == HX_OK) balanced%notes%tiles = info%tile_count
  end subroutine

  pure integer(int64) function with_view(digest, view)
    integer(int64), intent(in) :: digest
    type(c_ptr), intent(in) :: view
    with_view = ieor(ishftc(digest, 7), int(transfer(view, 0_c_intptr_t), int64))
  end function

  type(view_notes) function views_of(field) result(views)
    type(hx_field), intent(in) :: field
    type(c_ptr) :: view
    integer(int64) :: tile
    views = view_notes(tiles=merge(field%grid%tiles, 1_int64, field%grid%tiles >= 0), first=field%ptr)
    do tile = 0, views%tiles - 1
      if (raw_field_on_tile(field%ptr, tile, view) /= HX_OK) return
      if (tile == 0) views%first(2) = view
      if (tile > 0) views%digest = with_view(views%digest, view)
    end do
  end function

  ! The axis that comes k-th in memory.
  pure integer function axis_at(grid, k)
    type(grid_notes), intent(in) :: grid
    integer, intent(in) :: k
    axis_at = merge(grid%axes + 1 - k, k, grid%reversed)
  end function

  subroutine note_field(field, grid, spec)
    type(hx_field), intent(inout) :: field
    type(hx_grid), intent(in) :: grid
    type(hx_field_spec), intent(in) :: spec
    type(hx_field_info) :: info
    type(array_layout) :: own, global
    integer(int64) :: extent
    integer :: k, axis
    field%layout = array_layout()
    field%grid = grid%notes
    if (grid%notes%axes == 0) return
    if (raw_field_describe(field%ptr, info) /= HX_OK) return
    own = array_layout(type=spec%type, layers=max(spec%batch, 1_int64))
    if (spec%components > 0) call add_dimension(own, 1_int64, int(spec%components, int64))
    global = own
    field%grid%first = own%rank + 1
    do k = 1, grid%notes%axes
      axis = axis_at(grid%notes, k)
      call add_dimension(own, 1_int64, 0_int64)
      extent = grid%notes%cells(axis) + merge(1, 0, spec%axes(axis)%nodal /= 0)
      if (info%global_length >= 0) call add_dimension(global, 1_int64, extent)
    end do
    if (spec%batch > 0) call add_dimension(own, 1_int64, spec%batch)
    if (spec%batch > 0) call add_dimension(global, 1_int64, spec%batch)
    field%layout = own
    extent = info%global_length * product(own%extents(:field%grid%first - 1)) / max(global%count, 1_int64)
    ! With all other dimensions in use, the panels count with the last.
    if (extent > 1 .and. global%rank < MAX_RANK) call add_dimension(global, 1_int64, 1_int64)
    if (extent > 1) global%extents(global%rank) = global%extents(global%rank) * extent
    if (extent > 1) global%count = global%count * extent
    if (info%global_length >= 0) field%grid%global = global
    call note_tile(field)
  end subroutine

  ! For a view or a part.
  subroutine note_alike(field, other)
    type(hx_field), intent(inout) :: field
    type(hx_field), intent(in) :: other
    field%grid = other%grid
    field%layout = other%layout
    call note_tile(field)
  end subroutine

  ! Gives the axes of the layout the bounds of the field's tile.
  subroutine note_tile(field)
    type(hx_field), intent(inout) :: field
    type(hx_field_info) :: info
    integer(int64) :: outer
    integer :: k, axis
    if (field%layout%rank == 0) return
    if (raw_field_describe(field%ptr, info) /= HX_OK) return
    outer = info%batch_stride
    do k = field%grid%axes, 1, -1
      axis = axis_at(field%grid, k)
      field%layout%lower(field%grid%first + k - 1) = 1 - info%own%begin(axis)
      field%layout%extents(field%grid%first + k - 1) = merge(outer / max(info%stride(axis), 1_int64), 0_int64, info%length > 0)
      outer = info%stride(axis)
    end do
    field%layout%count = product(field%layout%extents(:field%layout%rank))
  end subroutine

  ! That of what hx_field_allocate gives: the field's array, or those of all tiles end to end.
  function allocation_layout(field) result(layout)
    type(hx_field), intent(in) :: field
    type(array_layout) :: layout
    type(hx_field_info) :: info
    type(c_ptr) :: last
    integer(int64) :: value_bytes
    layout = field%layout
    if (field%grid%tiles < 0) return
    last = field%ptr
    if (field%grid%tiles > 0) then
      if (raw_field_on_tile(field%ptr, field%grid%tiles - 1, last) /= HX_OK) return
    end if
    if (raw_field_describe(last, info) /= HX_OK) return
    value_bytes = info%element_bytes / product(field%layout%extents(:field%grid%first - 1))
    layout = array_layout(type=field%layout%type)
    call add_dimension(layout, 1_int64, (info%offset + info%length * info%element_bytes) / value_bytes)
  end function

  function global_layout(field, root) result(layout)
    type(hx_field), intent(in) :: field
    integer, intent(in) :: root
    type(array_layout) :: layout
    layout = array_layout()
    if (field%grid%rank == root) layout = field%grid%global
  end function

  subroutine describe_halo_array(halo, owned, ghosts, apart, array, ok)
    type(hx_halo), intent(in) :: halo
    type(array_view), intent(inout) :: owned, ghosts
    logical, intent(in) :: apart
    type(hx_halo_array), intent(out) :: array
    logical, intent(inout) :: ok
    integer(int64) :: components
    ! C would take 0 for 1.
    components = max(datum_values(owned), 1_int64)
    if (apart) then
      call fit_values(owned, components * halo%info%owned, 'owned', ok)
      call fit_values(ghosts, components * halo%info%ghosts, 'ghosts', ok)
    else
      call fit_values(owned, components * (halo%info%owned + halo%info%ghosts), 'owned, with its ghosts,', ok)
    end if
    array%type = owned%type
    array%components = merge(int(components, c_int), -1_c_int, components <= huge(0_c_int))
    if (ok) array%owned = owned%address
    if (ok .and. apart) array%ghosts = ghosts%address
  end subroutine

  integer(int64) function axes_of(particles)
    type(hx_particles), intent(in) :: particles
    type(hx_particles_info) :: info
    axes_of = 0
    if (raw_particles_describe(particles%ptr, info) == HX_OK) axes_of = info%axes
  end function

  integer(int64) function room_of(particles)
    type(hx_particles), intent(in) :: particles
    type(hx_particles_info) :: info
    room_of = 0
    if (raw_particles_describe(particles%ptr, info) == HX_OK) room_of = info%room
  end function

  ! Positions that do not fit reach C without a type, which it refuses.
  subroutine fit_positions(particles, positions, need, raw, ok)
    type(hx_particles), intent(in) :: particles
    type(hx_coordinates), target, intent(in) :: positions
    integer(int64), intent(in) :: need
    type(hx_positions), pointer, intent(out) :: raw
    logical, intent(inout) :: ok
    type(hx_positions), target, save :: unfit
    if (positions%axes /= axes_of(particles)) then
      call refuse('the positions have ' // text(positions%axes) // ' axes, expected ' // text(axes_of(particles)), ok)
    else if (positions%count < need) then
      call refuse('the positions have room for ' // text(positions%count) // ' particles, expected ' // text(need), ok)
    end if
    raw => unfit
    if (ok) raw => positions%raw
  end subroutine

  subroutine migrate(irregular, destinations, send, arrived, received, code, ok)
    type(hx_irregular), intent(in) :: irregular
    integer(c_int), intent(in) :: destinations(:)
    type(array_view), intent(inout) :: send
    type(c_ptr), intent(inout) :: arrived
    integer(int64), intent(inout) :: received
    integer(c_int), intent(out) :: code
    logical, intent(inout) :: ok
    integer(int64) :: count, bytes
    count = size(destinations, kind=int64)
    call fit_bytes(send, count * datum_bytes(send), 'send', ok)
    ! A rank that sends nothing may pass null, so a bad size is what makes all ranks fail.
    bytes = merge(datum_bytes(send), -1_int64, ok)
    code = raw_irregular_migrate(irregular%ptr, count, destinations, bytes, send%address, received, arrived)
    if (send%copied) call drop_copy(send)
    if (code == HX_OK) call note_plan(irregular, count, received)
  end subroutine
end module
