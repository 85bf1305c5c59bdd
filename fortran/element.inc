! The body of the module for one type of array: ELEMENT, whose hx_type is TYPE_CODE.
  use halox_notes
  implicit none
  private
#include "generated/typed-generics.inc"

  public :: hx_positions_of
  public :: hx_array, hx_field_allocate, hx_field_point, hx_field_free, hx_irregular_migrate
  public :: hx_publisher_acquire, hx_publisher_edit, hx_publisher_create_cube

  ELEMENT, parameter :: SAMPLE = 0
  integer(int64), parameter :: VALUE_BYTES = storage_size(SAMPLE) / 8

  interface hx_array
    module procedure grid_array, halo_array, particles_array
  end interface
  interface hx_positions_of
    module procedure interleaved_positions, separate_positions
  end interface
  interface hx_field_allocate
    module procedure field_allocate
  end interface
  interface hx_field_point
    module procedure field_point
  end interface
  interface hx_field_free
    module procedure field_free
  end interface
  interface hx_irregular_migrate
    module procedure irregular_migrate
  end interface
  interface hx_publisher_acquire
    module procedure publisher_acquire
  end interface
  interface hx_publisher_edit
    module procedure publisher_edit
  end interface
  interface hx_publisher_create_cube
    module procedure publisher_create_cube
  end interface

contains

#include "generated/typed.inc"

  subroutine look(array, use, view)
    ELEMENT, target, intent(in) :: array(..)
    integer, value :: use
    type(array_view), intent(inout) :: view
    call look_at_any(array, use, view, VALUE_BYTES)
    view%type = TYPE_CODE
  end subroutine

  ! A pointer that is not associated counts as empty.
  subroutine look_at_kept(array, view)
    ELEMENT, pointer, intent(in) :: array(..)
    type(array_view), intent(inout) :: view
    if (associated(array)) then
      call look(array, IS_KEPT, view)
    else
      view = array_view(c_null_ptr, 0, VALUE_BYTES, 0, TYPE_CODE, rank(array), contiguous=.true., assumed_size=.false., &
                        copied=.false., written=.false., section=c_null_ptr, copy=c_null_ptr, strides=0)
    end if
  end subroutine

  subroutine point(array, address, layout)
    ELEMENT, pointer, intent(inout) :: array(..)
    type(c_ptr), intent(in) :: address
    type(array_layout), intent(in) :: layout
    ELEMENT, pointer :: flat(:)
    ELEMENT, target, save :: nothing(0)
    integer(int64) :: l(MAX_RANK), u(MAX_RANK)
    flat => nothing
    if (c_associated(address)) call c_f_pointer(address, flat, [layout%count])
    l = layout%lower
    u = l + layout%extents - 1
    select rank (array)
    rank (1)
      if (layout%rank > 1) l(1) = 1
      array(l(1):l(1) + layout%count - 1) => flat
    rank (2)
      array(l(1):u(1), l(2):u(2)) => flat
    rank (3)
      array(l(1):u(1), l(2):u(2), l(3):u(3)) => flat
    rank (4)
      array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4)) => flat
    rank (5)
      array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5)) => flat
    rank (6)
      array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5), l(6):u(6)) => flat
    rank (7)
      array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5), l(6):u(6), l(7):u(7)) => flat
    rank (8)
      array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5), l(6):u(6), l(7):u(7), l(8):u(8)) => flat
    end select
  end subroutine

  function grid_array(field, array, status) result(described)
    type(hx_field), intent(in) :: field
    ELEMENT, pointer, intent(in) :: array(..)
    integer, intent(out), optional :: status
    type(hx_grid_array) :: described
    type(array_view) :: view
    logical :: ok
    ok = .true.
    call look_at_kept(array, view)
    call fit_layout(view, field%layout, 'array', ok)
    described = hx_grid_array(field%ptr, view%address)
    call finish(int(HX_OK, c_int), ok, 'hx_array', status)
  end function

  function halo_array(halo, owned, ghosts, status) result(described)
    type(hx_halo), intent(in) :: halo
    ELEMENT, pointer, intent(in) :: owned(..)
    ELEMENT, pointer, intent(in), optional :: ghosts(..)
    integer, intent(out), optional :: status
    type(hx_halo_array) :: described
    type(array_view) :: v_owned, v_ghosts
    logical :: ok
    ok = .true.
    call look_at_kept(owned, v_owned)
    if (present(ghosts)) call look_at_kept(ghosts, v_ghosts)
    call describe_halo_array(halo, v_owned, v_ghosts, present(ghosts), described, ok)
    call finish(int(HX_OK, c_int), ok, 'hx_array', status)
  end function

  function particles_array(particles, array, status) result(described)
    type(hx_particles), intent(in) :: particles
    ELEMENT, pointer, intent(in) :: array(..)
    integer, intent(out), optional :: status
    type(hx_halo_array) :: described
    type(array_view) :: view
    logical :: ok
    ok = .true.
    call look_at_kept(array, view)
    call fit_values(view, datum_values(view) * room_of(particles), 'array', ok)
    described = hx_halo_array(view%address, c_null_ptr, TYPE_CODE, int(datum_values(view), c_int))
    call finish(int(HX_OK, c_int), ok, 'hx_array', status)
  end function

  ! x(axes, particles), which may be a section like x(1:3, :) of a wider array.
  function interleaved_positions(x) result(described)
    ELEMENT, pointer, intent(in) :: x(:, :)
    type(hx_coordinates) :: described
    ELEMENT, pointer :: one_axis(:)
    integer :: axis
    described%raw%type = TYPE_CODE
    do axis = lbound(x, 1), min(ubound(x, 1), lbound(x, 1) + 3)
      one_axis => x(axis, :)
      call add_axis(described, one_axis)
    end do
  end function

  function separate_positions(x, y, z) result(described)
    ELEMENT, pointer, intent(in) :: x(:)
    ELEMENT, pointer, intent(in), optional :: y(:), z(:)
    type(hx_coordinates) :: described
    described%raw%type = TYPE_CODE
    call add_axis(described, x)
    if (present(y)) call add_axis(described, y)
    if (present(z)) call add_axis(described, z)
  end function

  ! Axes whose values are not equally far apart get a stride that C refuses.
  subroutine add_axis(described, values)
    type(hx_coordinates), intent(inout) :: described
    ELEMENT, target, intent(in) :: values(:)
    integer(int64) :: bytes
    described%axes = described%axes + 1
    described%count = merge(size(values, kind=int64), min(described%count, size(values, kind=int64)), described%axes == 1)
    if (size(values) == 0 .or. described%axes > 3) return
    described%raw%axis(described%axes) = c_loc(values(1))
    if (size(values) == 1) return
    bytes = transfer(c_loc(values(2)), 0_c_intptr_t) - transfer(c_loc(values(1)), 0_c_intptr_t)
    if (mod(bytes, VALUE_BYTES) /= 0 .or. all(described%raw%stride /= [0_int64, bytes / VALUE_BYTES])) bytes = -VALUE_BYTES
    described%raw%stride = int(bytes / VALUE_BYTES, c_int)
  end subroutine

  subroutine field_allocate(field, data, status)
    type(hx_field), intent(in) :: field
    ELEMENT, pointer, intent(inout) :: data(..)
    integer, intent(out), optional :: status
    type(array_layout) :: layout
    type(c_ptr) :: address
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    address = c_null_ptr
    layout = allocation_layout(field)
    call fit_pointer(TYPE_CODE, rank(data), layout, ok)
    if (ok) then
      code = raw_field_allocate(field%ptr, address)
      if (code == HX_OK) call point(data, address, layout)
    else
      code = raw_field_allocate(field%ptr)
    end if
    call finish(code, ok, 'hx_field_allocate', status)
  end subroutine

  ! Points data at the array of a view's tile among all that hx_field_allocate gave.
  subroutine field_point(view, all, data, status)
    type(hx_field), intent(in) :: view
    ELEMENT, pointer, intent(in) :: all(:)
    ELEMENT, pointer, intent(inout) :: data(..)
    integer, intent(out), optional :: status
    type(hx_field_info) :: info
    type(array_view) :: v_all
    integer(int64) :: before
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    code = raw_field_describe(view%ptr, info)
    before = info%offset / VALUE_BYTES
    call look_at_kept(all, v_all)
    call fit_pointer(TYPE_CODE, rank(data), view%layout, ok)
    if (ok .and. view%layout%count > 0) call fit_values(v_all, before + view%layout%count, 'all', ok)
    if (ok .and. view%layout%count > 0) call point(data, c_loc(all(lbound(all, 1) + before)), view%layout)
    if (ok .and. view%layout%count == 0) call point(data, c_null_ptr, view%layout)
    call finish(code, ok, 'hx_field_point', status)
  end subroutine

  subroutine field_free(field, data, status)
    type(hx_field), intent(in) :: field
    ELEMENT, pointer, intent(inout) :: data(..)
    integer, intent(out), optional :: status
    type(array_view) :: view
    integer(c_int) :: code
    view%address = c_null_ptr
    if (associated(data)) call look(data, IS_KEPT, view)
    code = raw_field_free(field%ptr, view%address)
    if (code == HX_OK) then
      select rank (data)
      rank (1); nullify (data)
      rank (2); nullify (data)
      rank (3); nullify (data)
      rank (4); nullify (data)
      rank (5); nullify (data)
      rank (6); nullify (data)
      rank (7); nullify (data)
      rank (8); nullify (data)
      end select
    end if
    call finish(code, .true., 'hx_field_free', status)
  end subroutine

  subroutine publisher_acquire(publisher, data, status)
    type(hx_publisher), intent(in) :: publisher
    ELEMENT, pointer, intent(inout) :: data(..)
    integer, intent(out), optional :: status
    type(c_ptr) :: address
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    code = HX_ERROR_ARGUMENT
    call fit_pointer(TYPE_CODE, rank(data), publisher%layout, ok)
    if (ok) code = raw_publisher_acquire(publisher%ptr, address)
    if (code == HX_OK) call point(data, address, publisher%layout)
    call finish(code, ok, 'hx_publisher_acquire', status)
  end subroutine

  subroutine publisher_edit(publisher, delay, data, status)
    type(hx_publisher), intent(in) :: publisher
    integer, intent(in) :: delay
    ELEMENT, pointer, intent(inout) :: data(..)
    integer, intent(out), optional :: status
    type(c_ptr) :: address
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    code = HX_ERROR_ARGUMENT
    call fit_pointer(TYPE_CODE, rank(data), publisher%layout, ok)
    if (ok) code = raw_publisher_edit(publisher%ptr, as_c_int(delay), address)
    if (code == HX_OK) call point(data, address, publisher%layout)
    call finish(code, ok, 'hx_publisher_edit', status)
  end subroutine

  subroutine publisher_create_cube(publisher, delay, data, status)
    type(hx_publisher), intent(in) :: publisher
    integer, intent(in) :: delay
    ELEMENT, pointer, intent(inout) :: data(..)
    integer, intent(out), optional :: status
    type(hx_cube) :: cube
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    code = HX_ERROR_ARGUMENT
    call fit_pointer(TYPE_CODE, rank(data), publisher%layout, ok)
    if (ok) code = raw_publisher_create_cube(publisher%ptr, as_c_int(delay), cube)
    if (code == HX_OK) call point(data, cube%data, publisher%layout)
    call finish(code, ok, 'hx_publisher_create_cube', status)
  end subroutine

  subroutine irregular_migrate(irregular, destinations, send, arrived, status)
    type(hx_irregular), intent(in) :: irregular
    integer(c_int), intent(in) :: destinations(:)
    ELEMENT, target, intent(in) :: send(..)
    ELEMENT, pointer, intent(inout) :: arrived(..)
    integer, intent(out), optional :: status
    type(array_view) :: view
    type(array_layout) :: layout
    type(c_ptr) :: address
    integer(int64) :: received
    integer(c_int) :: code
    integer :: k
    logical :: ok
    ok = .true.
    address = c_null_ptr
    received = 0
    call look(send, IS_READ, view)
    if (rank(arrived) /= view%rank .or. view%rank < 1 .or. view%rank > MAX_RANK) then
      call refuse('send and arrived have the ranks ' // text(int([view%rank, rank(arrived)], int64)) // &
                  ', expected the same, from 1 to 8', ok)
    end if
    call migrate(irregular, destinations, view, address, received, code, ok)
    if (ok .and. code == HX_OK) then
      do k = 1, view%rank
        call add_dimension(layout, 1_int64, merge(received, view%extents(k), k == view%rank))
      end do
      call point(arrived, address, layout)
    end if
    call finish(code, ok, 'hx_irregular_migrate', status)
  end subroutine

#undef ELEMENT
#undef TYPE_CODE
