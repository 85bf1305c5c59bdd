program migration
  use, intrinsic :: iso_c_binding
  use halox
  use harness
  implicit none
  type :: particle
    double precision :: x(3)
    integer :: id
  end type
  type(hx_irregular) :: mover, copy
  type(hx_request) :: request
  type(particle), allocatable, target :: mine(:), theirs(:)
  type(particle), pointer :: moved(:)
  type(c_ptr) :: address
  real, pointer :: points(:, :)
  integer, allocatable, target :: destinations(:), ids(:), sources(:), answers(:)
  integer :: next, last, received, bytes, i, status

  ! Rank r sends r particles up the ring, so rank 0 sends nothing.
  call start()
  next = modulo(me + 1, ranks)
  last = modulo(me - 1, ranks)
  allocate (destinations(me), answers(me), source=next)
  allocate (mine(me), theirs(last), sources(last))
  mine(:) = [(particle([1, 2, 3] * i, 100 * me + i), i = 1, me)]
  allocate (ids, source=[(100 * last + i, i = 1, last)])
  call hx_irregular_create(world, mover)
  copy = mover

  call hx_irregular_create_data_uniform(mover, destinations, received)
  call check(received == last, 'the number that arrive')
  call hx_irregular_exchange_uniform(copy, mine, theirs)
  call check(all(theirs%id == ids) .and. all(theirs%x(3) == 3 * mod(ids, 100)), 'a derived type')
  theirs%id = 0
  call hx_irregular_begin_uniform(mover, mine, c_loc(theirs), request)
  call hx_request_wait(request)
  call check(all(theirs%id == ids), 'a derived type in two phases')
  call hx_irregular_sources(mover, sources)
  call check(all(sources == last), 'sources')
  call hx_irregular_begin_replies(mover, -ids, answers, request)
  call hx_request_wait(request)
  call check(all(answers == -mine%id), 'replies')

  call hx_irregular_migrate(mover, destinations, mine, received, address)
  call c_f_pointer(address, moved, [received])
  call check(received == last .and. all(moved%id == ids), 'migrating a derived type')
  call hx_irregular_migrate(mover, destinations, reshape([(real(i), i = 1, 2 * me)], [2, me]), points)
  call check(all(shape(points) == [2, last]), 'the shape of what arrives')
  call check(all(points(2, :) == 2 * mod(ids, 100)), 'migrating numbers')

  call hx_irregular_create_data_variable(mover, [next, next], [4, 4 * me], received, bytes)
  call check(received == 2 .and. bytes == 4 + 4 * last, 'a variable plan')
  deallocate (answers)
  allocate (answers(0:last))
  call hx_irregular_exchange_variable(mover, [(i, i = 0, me)], answers(1:), status)
  call check_refused(status, 'bytes, expected at least')
  call hx_irregular_exchange_variable(mover, [(i, i = 0, me)], answers)
  call check(all(answers == [(i, i = 0, last)]), 'datums of two sizes')

  call hx_irregular_migrate(mover, [(next, i = 1, merge(1, me, me == 0))], mine, received, address, status)
  call check(status == HX_ERROR_ARGUMENT, 'one short array fails on all ranks')
  if (me == 0) call check_refused(status, 'send has 0 bytes')
  call hx_irregular_destroy(mover)
  call finish()
end program
