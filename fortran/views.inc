! Where an array's values lie, and a copy of those that lie apart.
#if defined(__GFORTRAN__) && __GNUC__ >= 12 && !defined(HALOX_STANDARD_DESCRIPTORS)
#define GFORTRAN_DESCRIPTORS
#endif
module halox_views
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use halox_types, only: HX_MAX_AXES
  implicit none
  private
  public :: array_view, array_layout, look_at_any, address_if_like, drop_copy
  public :: MAX_RANK, ASK_SIZE, IS_KEPT, IS_READ, IS_WRITTEN

  ! What a call does with an array. One that it keeps is never copied.
  integer, parameter :: IS_KEPT = 0, IS_READ = 1, IS_WRITTEN = 2
  ! The size of a value of assumed type. Others are told, since gfortran describes p%x with the size of p.
  integer(int64), parameter :: ASK_SIZE = 0
  integer, parameter :: ANY_RANK = 15
  ! A grid's axes, with components and layers.
  integer, parameter :: MAX_RANK = HX_MAX_AXES + 2

  type :: array_layout
    integer :: type = 0, rank = 0
    integer(int64) :: count = 0, layers = 1, lower(MAX_RANK) = 1, extents(MAX_RANK) = 0
  end type

  type :: array_view
    type(c_ptr) :: address
    integer(int64) :: count, value_bytes, extents(ANY_RANK)
    integer :: type, rank
    logical :: contiguous, assumed_size, copied
    ! Only if it was copied. The strides are in bytes.
    logical :: written
    type(c_ptr) :: section, copy
    integer(int64) :: strides(ANY_RANK)
  end type

#ifdef GFORTRAN_DESCRIPTORS
  ! libgfortran's ABI. Converting this to the standard's descriptor would double the cost of a wrapper.
  type, bind(C) :: dimension
    integer(c_int64_t) :: stride, lower, upper
  end type

  type, bind(C) :: descriptor
    type(c_ptr) :: address
    integer(c_size_t) :: offset, value_bytes
    integer(c_int) :: version
    integer(c_int8_t) :: rank, type
    integer(c_short) :: attribute
    integer(c_int64_t) :: span
    type(dimension) :: dimensions(ANY_RANK)
  end type
#else
  ! The standard fixes these as the first members of a C descriptor.
  type, bind(C) :: descriptor_start
    type(c_ptr) :: address
    integer(c_size_t) :: value_bytes
  end type

  interface
    function descriptor_is_contiguous(array) bind(C, name='CFI_is_contiguous')
      import
      type(*), intent(in) :: array(..)
      integer(c_int) :: descriptor_is_contiguous
    end function

    function address_at(array, subscripts) bind(C, name='CFI_address')
      import
      type(*), intent(in), target :: array(..)
      integer(c_int64_t), intent(in) :: subscripts(*)
      type(c_ptr) :: address_at
    end function

    ! Fortran has no other way to learn the size of an assumed type, or where an empty array is.
    function read_descriptor(start, array, bytes) bind(C, name='memmove')
      import
      type(descriptor_start), intent(out), target :: start
      type(*), intent(in), target :: array(..)
      integer(c_size_t), value :: bytes
      type(c_ptr) :: read_descriptor
    end function
  end interface
#endif

contains

#ifdef GFORTRAN_DESCRIPTORS
  subroutine look_at_any(array, use, view, value_bytes)
    type(*), intent(in), target :: array(..)
    integer, value :: use
    type(array_view), intent(inout) :: view
    integer(int64), value :: value_bytes
    ! The optimiser must not see that the two procedures give the same memory different types.
    procedure(look_at_any), pointer :: look
    type(c_funptr), volatile :: hidden
    hidden = c_funloc(look_at_descriptor)
    call c_f_procpointer(hidden, look)
    call look(array, use, view, value_bytes)
  end subroutine

  ! A short cut for the usual array, which is contiguous and has the layout's shape. Null for any other.
  function address_if_like(array, layout, value_bytes) result(address)
    type(*), intent(in), target :: array(..)
    type(array_layout), intent(in) :: layout
    integer(int64), value :: value_bytes
    type(c_ptr) :: address
    procedure(address_if_like), pointer :: compare
    type(c_funptr), volatile :: hidden
    hidden = c_funloc(compare_descriptor)
    call c_f_procpointer(hidden, compare)
    address = compare(array, layout, value_bytes)
  end function

  type(c_ptr) function compare_descriptor(array, layout, value_bytes)
    type(descriptor), intent(in) :: array
    type(array_layout), intent(in) :: layout
    integer(int64), value :: value_bytes
    integer(int64) :: k, count
    compare_descriptor = c_null_ptr
    if (array%rank /= layout%rank .or. array%span /= value_bytes) return
    count = 1
    do k = 1, layout%rank
      if (array%dimensions(k)%stride /= count) return
      if (array%dimensions(k)%upper - array%dimensions(k)%lower + 1 /= layout%extents(k)) return
      count = count * layout%extents(k)
    end do
    compare_descriptor = array%address
  end function

  subroutine look_at_descriptor(array, use, view, value_bytes)
    type(descriptor), intent(in) :: array
    integer, value :: use
    type(array_view), intent(inout) :: view
    integer(int64), value :: value_bytes
    integer(int64) :: k, count, extent
    view%address = array%address
    view%value_bytes = merge(value_bytes, array%value_bytes, value_bytes /= ASK_SIZE)
    view%rank = array%rank
    view%contiguous = .true.
    view%assumed_size = .false.
    view%copied = .false.
    count = 1
    do k = 1, array%rank
      associate (along => array%dimensions(k))
        extent = along%upper - along%lower + 1
        if (along%stride /= count .or. extent <= 0 .or. along%upper == -1) exit
      end associate
      view%extents(k) = extent
      count = count * extent
    end do
    view%count = count
    if (k <= array%rank .or. array%span /= view%value_bytes) call look_closer(array, use, view)
  end subroutine

  subroutine look_closer(array, use, view)
    type(descriptor), intent(in) :: array
    integer, value :: use
    type(array_view), intent(inout) :: view
    integer :: k
    if (view%rank == 0) return
    ! gfortran ends an assumed size at -1. Only pointers and empty expressions, which are 0:-1, end there too.
    associate (last => array%dimensions(view%rank))
      if (last%upper == -1) then
        view%assumed_size = last%lower == 1 .or. use == IS_WRITTEN .or. (use == IS_READ .and. last%lower /= 0)
      end if
    end associate
    view%count = 1
    do k = 1, view%rank
      associate (along => array%dimensions(k))
        view%extents(k) = max(along%upper - along%lower + 1, 0_int64)
        if (k == view%rank .and. view%assumed_size) view%extents(k) = 0
        view%strides(k) = along%stride * max(array%span, view%value_bytes)
      end associate
      if (view%extents(k) > 1 .and. view%strides(k) /= view%count * view%value_bytes) view%contiguous = .false.
      view%count = view%count * view%extents(k)
    end do
    if (view%count == 0) view%contiguous = .true.
    if (.not. view%contiguous) call take_copy(view, use)
  end subroutine
#else
  subroutine look_at_any(array, use, view, value_bytes)
    type(*), intent(in), target :: array(..)
    integer, value :: use
    type(array_view), intent(inout) :: view
    integer(int64), value :: value_bytes
    type(descriptor_start), target :: start
    type(c_ptr) :: ignored
    integer(c_int64_t) :: subscripts(ANY_RANK)
    integer :: k
    ignored = read_descriptor(start, array, c_sizeof(start))
    view%address = start%address
    view%value_bytes = merge(value_bytes, start%value_bytes, value_bytes /= ASK_SIZE)
    view%rank = rank(array)
    view%assumed_size = .false.
    view%copied = .false.
    do k = 1, view%rank
      view%assumed_size = size(array, k, int64) == -1
      view%extents(k) = max(size(array, k, int64), 0_int64)
    end do
    view%count = product(view%extents(:view%rank))
    view%contiguous = view%count <= 1
    if (.not. view%contiguous) view%contiguous = descriptor_is_contiguous(array) /= 0
    if (view%contiguous) return
    do k = 1, view%rank
      subscripts = 0
      subscripts(k) = min(view%extents(k) - 1, 1_int64)
      view%strides(k) = transfer(address_at(array, subscripts), 0_int64) - transfer(view%address, 0_int64)
    end do
    call take_copy(view, use)
  end subroutine

  type(c_ptr) function address_if_like(array, layout, value_bytes)
    type(*), intent(in), target :: array(..)
    type(array_layout), intent(in) :: layout
    integer(int64), value :: value_bytes
    type(array_view) :: view
    address_if_like = c_null_ptr
    if (rank(array) /= layout%rank) return
    call look_at_any(array, IS_KEPT, view, value_bytes)
    if (view%contiguous .and. all(view%extents(:view%rank) == layout%extents(:view%rank))) address_if_like = view%address
  end function
#endif

  ! Without memory for it, the view stays as it is and is refused.
  subroutine take_copy(view, use)
    type(array_view), intent(inout) :: view
    integer, intent(in) :: use
    interface
      type(c_ptr) function malloc(bytes) bind(C)
        import
        integer(c_size_t), value :: bytes
      end function
    end interface
    if (use == IS_KEPT) return
    view%copy = malloc(view%count * view%value_bytes)
    if (.not. c_associated(view%copy)) return
    view%section = view%address
    view%address = view%copy
    view%contiguous = .true.
    view%copied = .true.
    view%written = use == IS_WRITTEN
    call move_values(view, back=.false.)
  end subroutine

  subroutine drop_copy(view)
    type(array_view), intent(inout) :: view
    interface
      subroutine free(memory) bind(C)
        import
        type(c_ptr), value :: memory
      end subroutine
    end interface
    if (view%written) call move_values(view, back=.true.)
    call free(view%copy)
  end subroutine

  subroutine move_values(view, back)
    type(array_view), intent(in) :: view
    logical, intent(in) :: back
    interface
      type(c_ptr) function memcpy(to, from, bytes) bind(C)
        import
        integer(c_intptr_t), value :: to, from
        integer(c_size_t), value :: bytes
      end function
    end interface
    integer(int64) :: at(ANY_RANK), run, section, copy, i
    type(c_ptr) :: ignored
    integer :: first, k
    ! The dimensions before `first` make one run of bytes.
    run = view%value_bytes
    do first = 1, view%rank
      if (view%strides(first) /= run) exit
      run = run * view%extents(first)
    end do
    section = transfer(view%section, section)
    copy = transfer(view%copy, copy)
    at = 0
    do i = 1, product(view%extents(first:view%rank))
      ignored = memcpy(merge(section, copy, back), merge(copy, section, back), run)
      copy = copy + run
      do k = first, view%rank
        section = section + view%strides(k)
        at(k) = at(k) + 1
        if (at(k) < view%extents(k)) exit
        section = section - at(k) * view%strides(k)
        at(k) = 0
      end do
    end do
  end subroutine
end module
