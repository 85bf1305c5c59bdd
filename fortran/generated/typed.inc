! Generated from halox.h by `cargo run -p halox-interfaces`.

subroutine border_exchange_1(border, array, status)
  type(hx_border), intent(in) :: border
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (border%layout%type == TYPE_CODE) v_array%address = address_if_like(array, border%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look(array, IS_WRITTEN, v_array)
    call fit_layout(v_array, border%layout, 'array', ok)
  end if
  code = raw_border_exchange(border%ptr, v_array%address)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_exchange', status)
end subroutine

subroutine border_begin_1(border, array, request, status)
  type(hx_border), intent(in) :: border
  ELEMENT, pointer, intent(in) :: array(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (border%layout%type == TYPE_CODE .and. associated(array)) v_array%address = address_if_like(array, &
      border%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look_at_kept(array, v_array)
    call fit_layout(v_array, border%layout, 'array', ok)
  end if
  code = raw_border_begin(border%ptr, v_array%address, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_border_begin', status)
end subroutine

subroutine context_broadcast_1(context, root, data, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  ELEMENT, target, intent(inout) :: data(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  type(array_view) :: v_data
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(data, IS_WRITTEN, v_data)
  call fit_whole(v_data, 'data', ok)
  c_count = v_data%count
  code = raw_context_broadcast(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, v_data%address)
  if (v_data%copied) call drop_copy(v_data)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_broadcast', status)
end subroutine

subroutine context_all_reduce_1(context, op, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: op
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  call fit_values(v_receive, c_count, 'receive', ok)
  code = raw_context_all_reduce(context%ptr, int(TYPE_CODE, c_int), c_op, c_count, v_send%address, &
      v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_all_reduce', status)
end subroutine

subroutine context_max_location_1(context, root, value, location, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  ELEMENT, target, intent(inout) :: value(..)
  integer(c_int32_t), intent(inout) :: location
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  type(array_view) :: v_value
  integer(c_int64_t) :: c_location
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(value, IS_WRITTEN, v_value)
  c_location = location
  call fit_values(v_value, 1_int64, 'value', ok)
  code = raw_context_max_location(context%ptr, int(TYPE_CODE, c_int), c_root, v_value%address, c_location)
  if (v_value%copied) call drop_copy(v_value)
  if (code == HX_OK) then
    call narrow(c_location, location, 'location', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_max_location', status)
end subroutine

subroutine context_max_location_2(context, root, value, location, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  ELEMENT, target, intent(inout) :: value(..)
  integer(c_int64_t), intent(inout) :: location
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  type(array_view) :: v_value
  integer(c_int64_t) :: c_location
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(value, IS_WRITTEN, v_value)
  c_location = location
  call fit_values(v_value, 1_int64, 'value', ok)
  code = raw_context_max_location(context%ptr, int(TYPE_CODE, c_int), c_root, v_value%address, c_location)
  if (v_value%copied) call drop_copy(v_value)
  if (code == HX_OK) then
    location = c_location
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_max_location', status)
end subroutine

subroutine context_gather_1(context, root, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  call fit_values(v_receive, on_root(context, root, c_count * ranks_of(context)), 'receive', ok)
  code = raw_context_gather(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, v_send%address, &
      v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_gather', status)
end subroutine

subroutine context_scatter_1(context, root, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(send, IS_READ, v_send)
  call look(receive, IS_WRITTEN, v_receive)
  call fit_whole(v_receive, 'receive', ok)
  c_count = v_receive%count
  call fit_values(v_send, on_root(context, root, c_count * ranks_of(context)), 'send', ok)
  code = raw_context_scatter(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, v_send%address, &
      v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_scatter', status)
end subroutine

subroutine context_gather_variable_1(context, root, sizes, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  integer(c_int32_t), intent(in) :: sizes(:)
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  n_sizes = on_root(context, root, ranks_of(context))
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  call fit_values(v_receive, sum_of(c_sizes), 'receive', ok)
  code = raw_context_gather_variable(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, c_sizes, &
      v_send%address, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_gather_variable', status)
end subroutine

subroutine context_gather_variable_2(context, root, sizes, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  integer(c_int64_t), intent(in) :: sizes(:)
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  n_sizes = on_root(context, root, ranks_of(context))
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  call fit_values(v_receive, sum_of(c_sizes), 'receive', ok)
  code = raw_context_gather_variable(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, c_sizes, &
      v_send%address, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_gather_variable', status)
end subroutine

subroutine context_scatter_variable_1(context, root, sizes, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  integer(c_int32_t), intent(in) :: sizes(:)
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(send, IS_READ, v_send)
  call look(receive, IS_WRITTEN, v_receive)
  call fit_whole(v_receive, 'receive', ok)
  c_count = v_receive%count
  n_sizes = on_root(context, root, ranks_of(context))
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  call fit_values(v_send, sum_of(c_sizes), 'send', ok)
  code = raw_context_scatter_variable(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, c_sizes, &
      v_send%address, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_scatter_variable', status)
end subroutine

subroutine context_scatter_variable_2(context, root, sizes, send, receive, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: root
  integer(c_int64_t), intent(in) :: sizes(:)
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  integer(c_int64_t) :: c_count
  integer(c_int64_t), allocatable :: c_sizes(:)
  integer(int64) :: n_sizes
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(send, IS_READ, v_send)
  call look(receive, IS_WRITTEN, v_receive)
  call fit_whole(v_receive, 'receive', ok)
  c_count = v_receive%count
  n_sizes = on_root(context, root, ranks_of(context))
  if (holds(ubound(sizes, 1, int64), n_sizes, 'sizes', ok)) then
    allocate (c_sizes(n_sizes))
    c_sizes(:) = sizes(:n_sizes)
  end if
  call fit_values(v_send, sum_of(c_sizes), 'send', ok)
  code = raw_context_scatter_variable(context%ptr, int(TYPE_CODE, c_int), c_root, c_count, c_sizes, &
      v_send%address, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_scatter_variable', status)
end subroutine

subroutine context_all_gather_1(context, send, receive, status)
  type(hx_context), intent(in) :: context
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  call fit_values(v_receive, c_count * ranks_of(context), 'receive', ok)
  code = raw_context_all_gather(context%ptr, int(TYPE_CODE, c_int), c_count, v_send%address, &
      v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_all_gather', status)
end subroutine

subroutine context_all_to_all_1(context, send, receive, status)
  type(hx_context), intent(in) :: context
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look(send, IS_READ, v_send)
  call look(receive, IS_WRITTEN, v_receive)
  c_count = share_of(context, v_send%count)
  call fit_values(v_send, c_count * ranks_of(context), 'send', ok)
  call fit_values(v_receive, c_count * ranks_of(context), 'receive', ok)
  code = raw_context_all_to_all(context%ptr, int(TYPE_CODE, c_int), c_count, v_send%address, &
      v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_all_to_all', status)
end subroutine

subroutine context_shift_1(context, steps, send, receive, received, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: steps
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer(c_int32_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int) :: c_steps
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  integer(c_int64_t) :: c_capacity
  type(array_view) :: v_receive
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_steps = as_c_int(steps)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  call fit_whole(v_receive, 'receive', ok)
  c_capacity = v_receive%count
  c_received = 0
  code = raw_context_shift(context%ptr, int(TYPE_CODE, c_int), c_steps, c_count, v_send%address, c_capacity, &
      v_receive%address, c_received)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK) then
    call narrow(c_received, received, 'received', ok)
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_shift', status)
end subroutine

subroutine context_shift_2(context, steps, send, receive, received, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: steps
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, target, intent(inout) :: receive(..)
  integer(c_int64_t), intent(inout) :: received
  integer, intent(out), optional :: status
  integer(c_int) :: c_steps
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  integer(c_int64_t) :: c_capacity
  type(array_view) :: v_receive
  integer(c_int64_t) :: c_received
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_steps = as_c_int(steps)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look(receive, IS_WRITTEN, v_receive)
  call fit_whole(v_receive, 'receive', ok)
  c_capacity = v_receive%count
  c_received = 0
  code = raw_context_shift(context%ptr, int(TYPE_CODE, c_int), c_steps, c_count, v_send%address, c_capacity, &
      v_receive%address, c_received)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK) then
    received = c_received
  end if
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_shift', status)
end subroutine

subroutine context_begin_shift_1(context, steps, send, receive, request, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: steps
  ELEMENT, target, intent(in) :: send(..)
  ELEMENT, pointer, intent(in) :: receive(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_steps
  integer(c_int64_t) :: c_count
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_steps = as_c_int(steps)
  call look(send, IS_READ, v_send)
  call fit_whole(v_send, 'send', ok)
  c_count = v_send%count
  call look_at_kept(receive, v_receive)
  call fit_values(v_receive, c_count, 'receive', ok)
  code = raw_context_begin_shift(context%ptr, int(TYPE_CODE, c_int), c_steps, c_count, v_send%address, &
      v_receive%address, request%ptr)
  if (v_send%copied) call drop_copy(v_send)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_begin_shift', status)
end subroutine

subroutine context_swap_1(context, partner, data, status)
  type(hx_context), intent(in) :: context
  integer, intent(in) :: partner
  ELEMENT, target, intent(inout) :: data(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_partner
  integer(c_int64_t) :: c_count
  type(array_view) :: v_data
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_partner = as_c_int(partner)
  call look(data, IS_WRITTEN, v_data)
  call fit_whole(v_data, 'data', ok)
  c_count = v_data%count
  code = raw_context_swap(context%ptr, int(TYPE_CODE, c_int), c_partner, c_count, v_data%address)
  if (v_data%copied) call drop_copy(v_data)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_swap', status)
end subroutine

subroutine field_gather_1(field, root, array, global, status)
  type(hx_field), intent(in) :: field
  integer, intent(in) :: root
  ELEMENT, target, intent(in) :: array(..)
  ELEMENT, target, intent(inout) :: global(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  type(array_view) :: v_array
  type(array_view) :: v_global
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(array, IS_READ, v_array)
  call look(global, IS_WRITTEN, v_global)
  call fit_layout(v_array, allocation_layout(field), 'array', ok)
  call fit_layout(v_global, global_layout(field, root), 'global', ok)
  code = raw_field_gather(field%ptr, c_root, v_array%address, v_global%address)
  if (v_array%copied) call drop_copy(v_array)
  if (v_global%copied) call drop_copy(v_global)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_gather', status)
end subroutine

subroutine field_scatter_1(field, root, global, array, status)
  type(hx_field), intent(in) :: field
  integer, intent(in) :: root
  ELEMENT, target, intent(in) :: global(..)
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_root
  type(array_view) :: v_global
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_root = as_c_int(root)
  call look(global, IS_READ, v_global)
  call look(array, IS_WRITTEN, v_array)
  call fit_layout(v_global, global_layout(field, root), 'global', ok)
  call fit_layout(v_array, allocation_layout(field), 'array', ok)
  code = raw_field_scatter(field%ptr, c_root, v_global%address, v_array%address)
  if (v_global%copied) call drop_copy(v_global)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_field_scatter', status)
end subroutine

subroutine grid_exchange_2(grid, field, array, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_field), intent(in) :: field
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE) v_array%address = address_if_like(array, field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look(array, IS_WRITTEN, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_exchange(grid%ptr, c_width, c_count, c_arrays)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange', status)
end subroutine

subroutine grid_begin_2(grid, field, array, request, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_field), intent(in) :: field
  ELEMENT, pointer, intent(in) :: array(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE .and. associated(array)) v_array%address = address_if_like(array, &
      field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look_at_kept(array, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_begin(grid%ptr, c_width, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin', status)
end subroutine

subroutine grid_exchange_reverse_2(grid, op, field, array, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in) :: op
  integer, intent(in), optional :: width
  type(hx_field), intent(in) :: field
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE) v_array%address = address_if_like(array, field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look(array, IS_WRITTEN, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_exchange_reverse(grid%ptr, c_op, c_width, c_count, c_arrays)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_reverse', status)
end subroutine

subroutine grid_begin_reverse_2(grid, op, field, array, request, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in) :: op
  integer, intent(in), optional :: width
  type(hx_field), intent(in) :: field
  ELEMENT, pointer, intent(in) :: array(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE .and. associated(array)) v_array%address = address_if_like(array, &
      field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look_at_kept(array, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_begin_reverse(grid%ptr, c_op, c_width, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_reverse', status)
end subroutine

subroutine grid_exchange_adjoint_2(grid, field, array, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_field), intent(in) :: field
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE) v_array%address = address_if_like(array, field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look(array, IS_WRITTEN, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_exchange_adjoint(grid%ptr, c_width, c_count, c_arrays)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_adjoint', status)
end subroutine

subroutine grid_begin_adjoint_2(grid, field, array, request, width, status)
  type(hx_grid), intent(in) :: grid
  integer, intent(in), optional :: width
  type(hx_field), intent(in) :: field
  ELEMENT, pointer, intent(in) :: array(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_width
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_width = 0
  if (present(width)) c_width = as_c_int(width)
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE .and. associated(array)) v_array%address = address_if_like(array, &
      field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look_at_kept(array, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_begin_adjoint(grid%ptr, c_width, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_adjoint', status)
end subroutine

subroutine grid_exchange_shared_sum_2(grid, field, array, status)
  type(hx_grid), intent(in) :: grid
  type(hx_field), intent(in) :: field
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE) v_array%address = address_if_like(array, field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look(array, IS_WRITTEN, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_exchange_shared_sum(grid%ptr, c_count, c_arrays)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_shared_sum', status)
end subroutine

subroutine grid_begin_shared_sum_2(grid, field, array, request, status)
  type(hx_grid), intent(in) :: grid
  type(hx_field), intent(in) :: field
  ELEMENT, pointer, intent(in) :: array(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE .and. associated(array)) v_array%address = address_if_like(array, &
      field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look_at_kept(array, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_begin_shared_sum(grid%ptr, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_shared_sum', status)
end subroutine

subroutine grid_exchange_shared_copy_2(grid, field, array, status)
  type(hx_grid), intent(in) :: grid
  type(hx_field), intent(in) :: field
  ELEMENT, target, intent(inout) :: array(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE) v_array%address = address_if_like(array, field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look(array, IS_WRITTEN, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_exchange_shared_copy(grid%ptr, c_count, c_arrays)
  if (v_array%copied) call drop_copy(v_array)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_exchange_shared_copy', status)
end subroutine

subroutine grid_begin_shared_copy_2(grid, field, array, request, status)
  type(hx_grid), intent(in) :: grid
  type(hx_field), intent(in) :: field
  ELEMENT, pointer, intent(in) :: array(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_grid_array) :: c_arrays(1)
  type(array_view) :: v_array
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 1
  v_array%copied = .false.
  v_array%address = c_null_ptr
  if (field%layout%type == TYPE_CODE .and. associated(array)) v_array%address = address_if_like(array, &
      field%layout, VALUE_BYTES)
  if (.not. c_associated(v_array%address)) then
    call look_at_kept(array, v_array)
    call fit_layout(v_array, field%layout, 'array', ok)
  end if
  c_arrays(1) = hx_grid_array(field%ptr, v_array%address)
  code = raw_grid_begin_shared_copy(grid%ptr, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_grid_begin_shared_copy', status)
end subroutine

subroutine halo_exchange_2(halo, owned, ghosts, status)
  type(hx_halo), intent(in) :: halo
  ELEMENT, target, intent(inout) :: owned(..)
  ELEMENT, target, intent(inout), optional :: ghosts(..)
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_halo_array) :: c_arrays(1)
  type(array_view) :: v_owned
  type(array_view) :: v_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 1
  call look(owned, IS_WRITTEN, v_owned)
  v_ghosts%copied = .false.
  if (present(ghosts)) call look(ghosts, IS_WRITTEN, v_ghosts)
  call describe_halo_array(halo, v_owned, v_ghosts, present(ghosts), c_arrays(1), ok)
  code = raw_halo_exchange(halo%ptr, c_count, c_arrays)
  if (v_owned%copied) call drop_copy(v_owned)
  if (v_ghosts%copied) call drop_copy(v_ghosts)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_exchange', status)
end subroutine

subroutine halo_begin_2(halo, owned, request, ghosts, status)
  type(hx_halo), intent(in) :: halo
  ELEMENT, pointer, intent(in) :: owned(..)
  ELEMENT, pointer, intent(in), optional :: ghosts(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_count
  type(hx_halo_array) :: c_arrays(1)
  type(array_view) :: v_owned
  type(array_view) :: v_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_count = 1
  call look_at_kept(owned, v_owned)
  if (present(ghosts)) call look_at_kept(ghosts, v_ghosts)
  call describe_halo_array(halo, v_owned, v_ghosts, present(ghosts), c_arrays(1), ok)
  code = raw_halo_begin(halo%ptr, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_begin', status)
end subroutine

subroutine halo_exchange_reverse_2(halo, op, owned, ghosts, status)
  type(hx_halo), intent(in) :: halo
  integer, intent(in) :: op
  ELEMENT, target, intent(inout) :: owned(..)
  ELEMENT, target, intent(inout), optional :: ghosts(..)
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  type(hx_halo_array) :: c_arrays(1)
  type(array_view) :: v_owned
  type(array_view) :: v_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_count = 1
  call look(owned, IS_WRITTEN, v_owned)
  v_ghosts%copied = .false.
  if (present(ghosts)) call look(ghosts, IS_WRITTEN, v_ghosts)
  call describe_halo_array(halo, v_owned, v_ghosts, present(ghosts), c_arrays(1), ok)
  code = raw_halo_exchange_reverse(halo%ptr, c_op, c_count, c_arrays)
  if (v_owned%copied) call drop_copy(v_owned)
  if (v_ghosts%copied) call drop_copy(v_ghosts)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_exchange_reverse', status)
end subroutine

subroutine halo_begin_reverse_2(halo, op, owned, request, ghosts, status)
  type(hx_halo), intent(in) :: halo
  integer, intent(in) :: op
  ELEMENT, pointer, intent(in) :: owned(..)
  ELEMENT, pointer, intent(in), optional :: ghosts(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int) :: c_op
  integer(c_int64_t) :: c_count
  type(hx_halo_array) :: c_arrays(1)
  type(array_view) :: v_owned
  type(array_view) :: v_ghosts
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_op = as_c_int(op)
  c_count = 1
  call look_at_kept(owned, v_owned)
  if (present(ghosts)) call look_at_kept(ghosts, v_ghosts)
  call describe_halo_array(halo, v_owned, v_ghosts, present(ghosts), c_arrays(1), ok)
  code = raw_halo_begin_reverse(halo%ptr, c_op, c_count, c_arrays, request%ptr)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_halo_begin_reverse', status)
end subroutine

subroutine irregular_begin_uniform_1(irregular, send, receive, request, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: send(..)
  ELEMENT, pointer, intent(in) :: receive(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(send, IS_READ, v_send, ASK_SIZE)
  call look_at_kept(receive, v_receive)
  c_size = datum_bytes(v_send)
  call fit_bytes(v_send, c_size * traffic_of(irregular, DATUMS_OUT), 'send', ok)
  call fit_bytes(v_receive, c_size * traffic_of(irregular, DATUMS_IN), 'receive', ok)
  code = raw_irregular_begin_uniform(irregular%ptr, c_size, v_send%address, v_receive%address, request%ptr)
  if (v_send%copied) call drop_copy(v_send)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_begin_uniform', status)
end subroutine

subroutine irregular_begin_variable_1(irregular, send, receive, request, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: send(..)
  ELEMENT, pointer, intent(in) :: receive(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(send, IS_READ, v_send, ASK_SIZE)
  call look_at_kept(receive, v_receive)
  call fit_bytes(v_send, traffic_of(irregular, BYTES_OUT), 'send', ok)
  call fit_bytes(v_receive, traffic_of(irregular, BYTES_IN), 'receive', ok)
  code = raw_irregular_begin_variable(irregular%ptr, v_send%address, v_receive%address, request%ptr)
  if (v_send%copied) call drop_copy(v_send)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_begin_variable', status)
end subroutine

subroutine irregular_begin_replies_1(irregular, replies, answers, request, status)
  type(hx_irregular), intent(in) :: irregular
  type(*), target, intent(in) :: replies(..)
  ELEMENT, pointer, intent(in) :: answers(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  integer(c_int64_t) :: c_size
  type(array_view) :: v_replies
  type(array_view) :: v_answers
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look_at_any(replies, IS_READ, v_replies, ASK_SIZE)
  call look_at_kept(answers, v_answers)
  c_size = datum_bytes(v_replies)
  call fit_bytes(v_replies, c_size * traffic_of(irregular, DATUMS_IN), 'replies', ok)
  call fit_bytes(v_answers, c_size * traffic_of(irregular, DATUMS_OUT), 'answers', ok)
  code = raw_irregular_begin_replies(irregular%ptr, c_size, v_replies%address, v_answers%address, &
      request%ptr)
  if (v_replies%copied) call drop_copy(v_replies)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_irregular_begin_replies', status)
end subroutine

subroutine context_exchange_by_plan_1(context, send_plan, send, receive_plan, receive, status)
  type(hx_context), intent(in) :: context
  type(hx_plan), intent(in) :: send_plan
  ELEMENT, target, intent(in) :: send(..)
  type(hx_plan), intent(in) :: receive_plan
  ELEMENT, target, intent(inout) :: receive(..)
  integer, intent(out), optional :: status
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look(send, IS_READ, v_send)
  call look(receive, IS_WRITTEN, v_receive)
  call fit_values(v_send, total_of(send_plan), 'send', ok)
  call fit_values(v_receive, total_of(receive_plan), 'receive', ok)
  code = raw_context_exchange_by_plan(context%ptr, int(TYPE_CODE, c_int), send_plan%ptr, v_send%address, &
      receive_plan%ptr, v_receive%address)
  if (v_send%copied) call drop_copy(v_send)
  if (v_receive%copied) call drop_copy(v_receive)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_exchange_by_plan', status)
end subroutine

subroutine context_begin_by_plan_1(context, send_plan, send, receive_plan, receive, request, status)
  type(hx_context), intent(in) :: context
  type(hx_plan), intent(in) :: send_plan
  ELEMENT, target, intent(in) :: send(..)
  type(hx_plan), intent(in) :: receive_plan
  ELEMENT, pointer, intent(in) :: receive(..)
  type(hx_request), intent(inout) :: request
  integer, intent(out), optional :: status
  type(array_view) :: v_send
  type(array_view) :: v_receive
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  call look(send, IS_READ, v_send)
  call look_at_kept(receive, v_receive)
  call fit_values(v_send, total_of(send_plan), 'send', ok)
  call fit_values(v_receive, total_of(receive_plan), 'receive', ok)
  code = raw_context_begin_by_plan(context%ptr, int(TYPE_CODE, c_int), send_plan%ptr, v_send%address, &
      receive_plan%ptr, v_receive%address, request%ptr)
  if (v_send%copied) call drop_copy(v_send)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_context_begin_by_plan', status)
end subroutine

subroutine publisher_publish_1(publisher, activity, time, status)
  type(hx_publisher), intent(in) :: publisher
  ELEMENT, target, intent(in) :: activity(..)
  real(c_double), intent(in) :: time
  integer, intent(out), optional :: status
  type(array_view) :: v_activity
  real(c_double) :: c_time
  integer(c_int) :: code
  logical :: ok
  ok = .true.
  c_time = time
  v_activity%copied = .false.
  v_activity%address = c_null_ptr
  if (publisher%layout%type == TYPE_CODE) v_activity%address = address_if_like(activity, publisher%layout, &
      VALUE_BYTES)
  if (.not. c_associated(v_activity%address)) then
    call look(activity, IS_READ, v_activity)
    call fit_layout(v_activity, publisher%layout, 'activity', ok)
  end if
  code = raw_publisher_publish(publisher%ptr, v_activity%address, c_time)
  if (v_activity%copied) call drop_copy(v_activity)
  if (code == HX_OK .and. ok .and. .not. present(status)) return
  call finish(code, ok, 'hx_publisher_publish', status)
end subroutine
