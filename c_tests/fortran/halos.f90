program halos
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  type(hx_distribution_info) :: sizes
  type(hx_distribution) :: distribution
  type(hx_halo) :: halo
  type(hx_request) :: request
  real(real64), target :: x(7), owned(2, 5), ghosts(2, 2)
  integer, target :: counts(7)
  integer(int64), target :: last(1) = 4, first(1) = 0
  integer :: required(2), owners(2), slots(2), columns(4), local, i, status
  integer(int64) :: global

  call start()
  call hx_distribution_create_general(world, 5 * ranks, [(5 * me + i, i = 0, 4)], distribution)
  call hx_distribution_describe(distribution, sizes)
  call check(sizes%size == 5 * ranks .and. sizes%local_size == 5, 'sizes')
  call hx_distribution_to_global(distribution, 2, global)
  call hx_distribution_to_local(distribution, global, local)
  call check(global == 5 * me + 2 .and. local == 2, 'indexes of both kinds')
  required = modulo(5 * me + [5, -1], 5 * ranks)
  call hx_distribution_compute_owners(distribution, required, owners)
  call check(all(owners == required / 5), 'owners')
  call hx_halo_create_from_columns32(distribution, [required, 5 * me + 1, required(1)], columns, halo)
  x = [(5 * me + i, i = 0, 4), -1, -1]
  call hx_halo_exchange(halo, x)
  call check(all(x(1 + columns) == [required, 5 * me + 1, required(1)]), 'local columns')
  call hx_halo_destroy(halo)
  call hx_halo_create(distribution, required, halo)
  call hx_distribution_destroy(distribution)
  call hx_halo_slots(halo, slots)

  x = [(5 * me + i, i = 0, 4), -1, -1]
  call hx_halo_exchange(halo, x)
  call check(all(x(6 + slots) == required), 'ghosts that follow the owned elements')
  owned(1, :) = x(:5)
  owned(2, :) = -x(:5)
  call hx_halo_begin(halo, owned, request, ghosts)
  call hx_request_wait(request)
  call check(all(ghosts(1, 1 + slots) == required) .and. all(ghosts(2, 1 + slots) == -required), 'components')

  counts = 1
  ghosts = 1
  owned = 0
  call hx_halo_exchange_reverse(halo, HX_SUM, [hx_array(halo, counts), hx_array(halo, owned, ghosts)])
  call check(all(counts(:5) == [2, 1, 1, 1, 2]) .and. all(owned(2, :) == [1, 0, 0, 0, 1]), 'a reverse sum')

  call hx_halo_exchange(halo, x(:6), status=status)
  call check_refused(status, 'has 6 values, expected at least 7')
  call hx_halo_exchange(halo, x, ghosts(:1, 1), status)
  call check_refused(status, 'ghosts has 1 values')
  call hx_halo_begin(halo, x, request, ghosts(1, :), status)
  call check_refused(status, 'ghosts is not contiguous')
  call hx_halo_destroy(halo)

  if (ranks > 2) then
    call hx_halo_create_from_lists(world, 5, 1, [ &
      hx_halo_neighbor(rank=modulo(me + 1, ranks), send_count=1, send=c_loc(last)), &
      hx_halo_neighbor(rank=modulo(me - 1, ranks), receive_count=1, receive=c_loc(first))], halo)
    x(6) = -1
    call hx_halo_exchange(halo, x)
    call check(x(6) == required(2), 'a halo from lists')
    call hx_halo_destroy(halo)
  end if
  call finish()
end program
