! The calls for which C takes lists of addresses or of names.
module halox_lists
  use halox_notes
  implicit none
  private
  public :: hx_transfer_exchange, hx_transfer_begin, hx_grid_save, hx_grid_load

contains

  ! Refuses arrays that are not those of a field's views, tile by tile.
  subroutine fit_views(arrays, views, per_tile, name, ok)
    type(hx_grid_array), intent(in) :: arrays(:)
    type(view_notes), intent(in) :: views
    integer(int64), intent(in) :: per_tile
    character(*), intent(in) :: name
    logical, intent(inout) :: ok
    integer(int64) :: slot, tile, digest
    logical :: fits
    fits = size(arrays, kind=int64) == per_tile * views%tiles
    do slot = 1, merge(per_tile, 0_int64, fits .and. views%tiles > 0)
      digest = 0
      do tile = 1, views%tiles - 1
        digest = with_view(digest, arrays(tile * per_tile + slot)%field)
      end do
      fits = fits .and. digest == views%digest .and. &
             (c_associated(arrays(slot)%field, views%first(1)) .or. c_associated(arrays(slot)%field, views%first(2)))
    end do
    if (.not. fits) call refuse(name // ' must have ' // text(per_tile) // ' arrays for each of the ' // &
                                text(views%tiles) // ' views of its field, tile by tile', ok)
  end subroutine

  subroutine start_transfer(transfer, op, from, to, name, status, request)
    type(hx_transfer), intent(in) :: transfer
    integer, intent(in) :: op
    type(hx_grid_array), intent(in) :: from(:), to(:)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    type(hx_request), intent(inout), optional :: request
    type(c_ptr) :: sources(size(from)), targets(size(to))
    integer(int64) :: per_tile
    integer(c_int) :: code
    logical :: ok
    ok = .true.
    code = HX_ERROR_ARGUMENT
    per_tile = (size(from, kind=int64) + size(to)) / max(sum(transfer%fields%tiles), 1_int64)
    call fit_views(from, transfer%fields(1), per_tile, 'from', ok)
    call fit_views(to, transfer%fields(2), per_tile, 'to', ok)
    sources = from%data
    targets = to%data
    if (ok .and. present(request)) then
      code = raw_transfer_begin(transfer%ptr, as_c_int(op), per_tile, sources, targets, request%ptr)
    else if (ok) then
      code = raw_transfer_exchange(transfer%ptr, as_c_int(op), per_tile, sources, targets)
    end if
    call finish(code, ok, name, status)
  end subroutine

  subroutine hx_transfer_exchange(transfer, op, from, to, status)
    type(hx_transfer), intent(in) :: transfer
    integer, intent(in) :: op
    type(hx_grid_array), intent(in) :: from(:), to(:)
    integer, intent(out), optional :: status
    call start_transfer(transfer, op, from, to, 'hx_transfer_exchange', status)
  end subroutine

  subroutine hx_transfer_begin(transfer, op, from, to, request, status)
    type(hx_transfer), intent(in) :: transfer
    integer, intent(in) :: op
    type(hx_grid_array), intent(in) :: from(:), to(:)
    type(hx_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call start_transfer(transfer, op, from, to, 'hx_transfer_begin', status, request)
  end subroutine

  subroutine use_file(grid, path, names, arrays, name, status)
    type(hx_grid), intent(in) :: grid
    character(*), intent(in) :: path, names(:), name
    type(hx_grid_array), intent(in) :: arrays(:)
    integer, intent(out), optional :: status
    character(len(names) + 1, c_char), target :: texts(size(names))
    type(c_ptr) :: addresses(size(names))
    integer(int64) :: count, needed
    integer(c_int) :: code
    integer :: k
    logical :: ok
    ok = .true.
    do k = 1, size(names)
      texts(k) = trim(names(k)) // c_null_char
      addresses(k) = c_loc(texts(k)(1:1))
    end do
    needed = size(names) * merge(grid%notes%tiles, 1_int64, grid%notes%tiles >= 0)
    if (size(arrays) /= needed) call refuse('there are ' // text(size(arrays, kind=int64)) // ' arrays, expected ' // &
                                            text(needed) // ': one for each name on each tile', ok)
    ! A bad count is what makes all ranks fail.
    count = merge(size(names), -1, ok)
    if (name == 'hx_grid_save') then
      code = raw_grid_save(grid%ptr, trim(path) // c_null_char, count, addresses, arrays)
    else
      code = raw_grid_load(grid%ptr, trim(path) // c_null_char, count, addresses, arrays)
    end if
    call finish(code, ok, name, status)
  end subroutine

  subroutine hx_grid_save(grid, path, names, arrays, status)
    type(hx_grid), intent(in) :: grid
    character(*), intent(in) :: path, names(:)
    type(hx_grid_array), intent(in) :: arrays(:)
    integer, intent(out), optional :: status
    call use_file(grid, path, names, arrays, 'hx_grid_save', status)
  end subroutine

  subroutine hx_grid_load(grid, path, names, arrays, status)
    type(hx_grid), intent(in) :: grid
    character(*), intent(in) :: path, names(:)
    type(hx_grid_array), intent(in) :: arrays(:)
    integer, intent(out), optional :: status
    call use_file(grid, path, names, arrays, 'hx_grid_load', status)
  end subroutine
end module
