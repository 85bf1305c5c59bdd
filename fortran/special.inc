! Procedures that follow no rule and take no typed array.
module halox_special
  use, intrinsic :: iso_fortran_env, only: int32
  use halox_notes
  implicit none
  private
  public :: hx_field_bounds, hx_publisher_active, hx_irregular_migrate

  interface hx_field_bounds
    module procedure bounds_32, bounds_64
  end interface

  interface hx_irregular_migrate
    module procedure migrate_any_32, migrate_any_64
  end interface

contains

  ! The first and last subscripts along the axes, in the order of memory: of an array, or of `box` within it.
  subroutine bounds_64(field, lower, upper, box, status)
    type(hx_field), intent(in) :: field
    integer(int64), intent(inout) :: lower(:), upper(:)
    type(hx_box), intent(in), optional :: box
    integer, intent(out), optional :: status
    integer(int64) :: first
    integer :: k
    logical :: ok
    ok = .true.
    if (field%layout%rank == 0) call refuse('the field is null, or was not created in Fortran', ok)
    if (holds(min(size(lower, kind=int64), size(upper, kind=int64)), int(field%grid%axes, int64), 'a bound', ok)) then
      do k = 1, field%grid%axes
        first = field%layout%lower(field%grid%first + k - 1)
        if (present(box)) then
          lower(k) = first + box%begin(axis_at(field%grid, k))
          upper(k) = first + box%end(axis_at(field%grid, k)) - 1
        else
          lower(k) = first
          upper(k) = first + field%layout%extents(field%grid%first + k - 1) - 1
        end if
      end do
    end if
    call finish(int(HX_OK, c_int), ok, 'hx_field_bounds', status)
  end subroutine

  subroutine bounds_32(field, lower, upper, box, status)
    type(hx_field), intent(in) :: field
    integer(int32), intent(inout) :: lower(:), upper(:)
    type(hx_box), intent(in), optional :: box
    integer, intent(out), optional :: status
    integer(int64) :: wide(HX_MAX_AXES, 2)
    integer :: axes, outcome
    logical :: ok
    axes = min(size(lower), size(upper), field%grid%axes)
    call bounds_64(field, wide(:axes, 1), wide(:axes, 2), box, outcome)
    ok = outcome == HX_OK
    if (ok) call narrow(wide(:axes, 2), upper, 'upper', ok)
    if (ok) call narrow(wide(:axes, 1), lower, 'lower', ok)
    call finish(int(HX_OK, c_int), ok, 'hx_field_bounds', status)
  end subroutine

  ! Waits for a level and gives a batch element's list of active cells.
  subroutine hx_publisher_active(publisher, batch_element, delay, active, status)
    type(hx_publisher), intent(in) :: publisher
    integer, intent(in) :: batch_element, delay
    type(hx_active), pointer, intent(inout) :: active(:)
    integer, intent(out), optional :: status
    type(hx_cube) :: cube
    type(hx_active), pointer :: lists(:, :)
    integer(int64), pointer :: counts(:)
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    code = raw_publisher_create_cube(publisher%ptr, as_c_int(delay), cube)
    if (code == HX_OK) then
      associate (batch => publisher%layout%layers)
        if (.not. c_associated(cube%active_counts)) then
          call refuse('the publisher is not sparse', ok)
        else if (batch_element < 0 .or. batch_element >= batch) then
          call refuse('the batch element is ' // text(int(batch_element, int64)) // ', expected 0 to ' // &
                      text(batch - 1), ok)
        else
          call c_f_pointer(cube%active_counts, counts, [batch])
          call c_f_pointer(cube%active, lists, [cube%length / batch, batch])
          active => lists(:counts(batch_element + 1), batch_element + 1)
        end if
      end associate
    end if
    call finish(code, ok, 'hx_publisher_active', status)
  end subroutine

  ! For derived types, to which only the caller can make a pointer.
  subroutine migrate_any_64(irregular, destinations, send, received, arrived, status)
    type(hx_irregular), intent(in) :: irregular
    integer(c_int), intent(in) :: destinations(:)
    type(*), intent(in), target :: send(..)
    integer(int64), intent(inout) :: received
    type(c_ptr), intent(inout) :: arrived
    integer, intent(out), optional :: status
    type(array_view) :: view
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    call look_at_any(send, IS_READ, view, ASK_SIZE)
    call migrate(irregular, destinations, view, arrived, received, code, ok)
    call finish(code, ok, 'hx_irregular_migrate', status)
  end subroutine

  subroutine migrate_any_32(irregular, destinations, send, received, arrived, status)
    type(hx_irregular), intent(in) :: irregular
    integer(c_int), intent(in) :: destinations(:)
    type(*), intent(in), target :: send(..)
    integer(int32), intent(inout) :: received
    type(c_ptr), intent(inout) :: arrived
    integer, intent(out), optional :: status
    type(array_view) :: view
    integer(int64) :: wide
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    wide = 0
    call look_at_any(send, IS_READ, view, ASK_SIZE)
    call migrate(irregular, destinations, view, arrived, wide, code, ok)
    if (code == HX_OK) call narrow(wide, received, 'received', ok)
    call finish(code, ok, 'hx_irregular_migrate', status)
  end subroutine
end module
