! What an object needs, and whether an array fits it.
module halox_arrays
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use halox_types
  use halox_errors
  use halox_views
  implicit none

  type :: grid_notes
    integer :: axes = 0, rank = 0
    logical :: reversed = .false.
    integer(int64) :: cells(HX_MAX_AXES) = 0
    ! The rank's tiles, if the grid was made from a list.
    integer(int64) :: tiles = -1
    ! A field adds the shape of its gathered array, and the dimension of the first axis in memory.
    type(array_layout) :: global = array_layout()
    integer :: first = 1
  end type

  ! Tells the views of a field from others: the field itself, the first view, and a digest of the later ones.
  type :: view_notes
    integer(int64) :: tiles = 0, digest = 0
    type(c_ptr) :: first(2) = c_null_ptr
  end type

  ! Positions, with how many axes and particles they have.
  type :: hx_coordinates
    type(hx_positions) :: raw = hx_positions()
    integer(int64) :: axes = 0, count = 0
  end type

contains

  ! The last subscript numbers the datums or elements, and the others lie within one.
  pure integer(int64) function datum_values(view)
    type(array_view), intent(in) :: view
    datum_values = product(view%extents(:view%rank - 1))
  end function

  pure integer(int64) function datum_bytes(view)
    type(array_view), intent(in) :: view
    datum_bytes = view%value_bytes * datum_values(view)
  end function

  function type_name(type) result(name)
    integer, intent(in) :: type
    character(:), allocatable :: name
    select case (type)
    case (HX_FLOAT); name = 'real(real32)'
    case (HX_DOUBLE); name = 'real(real64)'
    case (HX_FLOAT_COMPLEX); name = 'complex(real32)'
    case (HX_DOUBLE_COMPLEX); name = 'complex(real64)'
    case (HX_INT32); name = 'integer(int32)'
    case (HX_INT64); name = 'integer(int64)'
    case default; name = 'hx_type ' // text(int(type, int64))
    end select
  end function

  subroutine reject(view, message, ok)
    type(array_view), intent(inout) :: view
    character(*), intent(in) :: message
    logical, intent(inout) :: ok
    view%address = c_null_ptr
    call refuse(message, ok)
  end subroutine

  logical function holds(length, need, name, ok)
    integer(int64), intent(in) :: length, need
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    holds = length >= need
    if (.not. holds) call refuse(name // ' has ' // text(length) // ' values, expected at least ' // text(need), ok)
  end function

  ! For an array whose size tells how much to move.
  subroutine fit_whole(view, name, ok)
    type(array_view), intent(inout) :: view
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    if (view%assumed_size) then
      call reject(view, name // ' has an assumed size; pass a section with an upper bound, such as a(:n)', ok)
      ! A null pointer is an error on all ranks only where there is something to move.
      view%count = 1
    else if (.not. view%contiguous) then
      call reject(view, name // ' is not contiguous; pass a whole array, or a copy of the section', ok)
    end if
  end subroutine

  subroutine fit_values(view, need, name, ok)
    type(array_view), intent(inout) :: view
    integer(int64), intent(in) :: need
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    if (need <= 0) return
    if (view%assumed_size .or. .not. view%contiguous) then
      call fit_whole(view, name, ok)
    else if (.not. holds(view%count, need, name, ok)) then
      view%address = c_null_ptr
    end if
  end subroutine

  subroutine fit_bytes(view, need, name, ok)
    type(array_view), intent(inout) :: view
    integer(int64), intent(in) :: need
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    integer(int64) :: bytes
    bytes = view%count * view%value_bytes
    if (bytes < need .and. .not. view%assumed_size) then
      call reject(view, name // ' has ' // text(bytes) // ' bytes, expected at least ' // text(need), ok)
    else if (need > 0) then
      call fit_whole(view, name, ok)
    end if
  end subroutine

  ! An array of another rank need only have the right size.
  subroutine fit_layout(view, layout, name, ok)
    type(array_view), intent(inout) :: view
    type(array_layout), intent(in) :: layout
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    logical :: fits
    if (layout%count == 0) return
    fits = view%count == layout%count
    if (view%rank == layout%rank) fits = all(view%extents(:view%rank) == layout%extents(:view%rank))
    if (view%type /= layout%type) then
      call reject(view, name // ' is ' // type_name(view%type) // ', expected ' // type_name(layout%type), ok)
    else if (.not. (fits .or. view%assumed_size)) then
      call reject(view, name // ' has the shape ' // text(view%extents(:view%rank)) // ', expected ' // &
                  text(layout%extents(:layout%rank)), ok)
    else
      call fit_whole(view, name, ok)
    end if
  end subroutine

  subroutine fit_pointer(type, rank, layout, ok)
    integer, intent(in) :: type, rank
    type(array_layout), intent(in) :: layout
    logical, intent(inout) :: ok
    if (layout%rank == 0) then
      call refuse('the handle is null, or was not created in Fortran', ok)
    else if (type /= layout%type) then
      call refuse('the pointer is ' // type_name(type) // ', expected ' // type_name(layout%type), ok)
    else if (rank /= layout%rank .and. rank /= 1) then
      call refuse('the pointer has rank ' // text(int(rank, int64)) // ', expected rank 1 or the shape ' // &
                  text(layout%extents(:layout%rank)), ok)
    end if
  end subroutine

  subroutine add_dimension(layout, lower, extent)
    type(array_layout), intent(inout) :: layout
    integer(int64), intent(in) :: lower, extent
    layout%rank = layout%rank + 1
    layout%lower(layout%rank) = lower
    layout%extents(layout%rank) = extent
    layout%count = product(layout%extents(:layout%rank))
  end subroutine
end module
