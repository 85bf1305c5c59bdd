! Statuses and messages, of the library's failures and of those that only Fortran can see.
module halox_errors
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use halox_raw
  implicit none
  private
  public :: hx_last_error, hx_version, finish, refuse, text, narrow, as_c_int

  ! Blank if the latest failure was the library's.
  character(256) :: refusal = ''
  !$omp threadprivate(refusal)

  interface text
    module procedure number_text, list_text
  end interface

  interface narrow
    module procedure narrow_number, narrow_list
  end interface

  interface
    function strlen(string) bind(C, name='strlen')
      import
      type(c_ptr), value :: string
      integer(c_size_t) :: strlen
    end function
  end interface

contains

  function from_c(address) result(string)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: string
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    call c_f_pointer(address, letters, [strlen(address)])
    allocate (character(size(letters)) :: string)
    do i = 1, size(letters)
      string(i:i) = letters(i)
    end do
  end function

  function hx_last_error() result(message)
    character(:), allocatable :: message
    if (refusal /= '') then
      message = trim(refusal)
    else
      message = from_c(raw_last_error())
    end if
  end function

  function hx_version() result(version)
    character(:), allocatable :: version
    version = from_c(raw_version())
  end function

  ! Records a call's first bad argument. The library is still called, with null in its place, so that a
  ! collective call fails on all ranks.
  subroutine refuse(message, ok)
    character(*), intent(in) :: message
    logical, intent(inout) :: ok
    if (ok) refusal = message
    ok = .false.
  end subroutine

  subroutine finish(code, ok, name, status)
    integer(c_int), value :: code
    logical, value :: ok
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    if (present(status)) status = merge(int(code), HX_ERROR_ARGUMENT, ok)
    if (ok .and. code == HX_OK) return
    if (ok) refusal = ''
    if (.not. present(status)) call halt(name)
  end subroutine

  subroutine halt(name)
    character(*), intent(in) :: name
    character(:), allocatable :: message
    message = name // ': ' // hx_last_error()
    error stop message
  end subroutine

  function number_text(number) result(string)
    integer(int64), intent(in) :: number
    character(:), allocatable :: string
    character(20) :: digits
    write (digits, '(i0)') number
    string = trim(digits)
  end function

  function list_text(numbers) result(string)
    integer(int64), intent(in) :: numbers(:)
    character(:), allocatable :: string
    character(22 * size(numbers) + 1) :: digits
    write (digits, '(*(i0, :, ", "))') numbers
    string = '(' // trim(digits) // ')'
  end function

  ! A default integer may be wider than C's. One that does not fit stays out of every range.
  pure function as_c_int(number)
    integer, value :: number
    integer(c_int) :: as_c_int
    integer, parameter :: MOST = huge(0_c_int)
    as_c_int = int(max(-MOST, min(MOST, number)), c_int)
  end function

  subroutine narrow_number(wide, number, name, ok)
    integer(int64), intent(in) :: wide
    integer(int32), intent(inout) :: number
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    if (wide > huge(number) .or. wide < -huge(number) - 1_int64) then
      call refuse(name // ' would be ' // text(wide) // ', which needs an integer(int64)', ok)
    else
      number = int(wide, int32)
    end if
  end subroutine

  subroutine narrow_list(wide, numbers, name, ok)
    integer(int64), intent(in) :: wide(:)
    integer(int32), intent(inout) :: numbers(:)
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    if (any(wide > huge(numbers))) then
      call refuse(name // ' would hold ' // text(maxval(wide)) // ', which needs an integer(int64)', ok)
    else
      numbers(:size(wide, kind=int64)) = int(wide, int32)
    end if
  end subroutine
end module
