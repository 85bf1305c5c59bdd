! A memory space and a parallel loop whose callbacks are written in Fortran.
module lent
  use, intrinsic :: iso_c_binding
  use halox
  implicit none

  type, bind(C) :: tally
    integer(c_int) :: tasks = 0, kernels = 0, copies = 0, waits = 0, blocks = 0
  end type

  ! The space's only array. halox's own blocks in it come from malloc.
  real(c_double), target :: on_device(0:5)

  interface
    type(c_ptr) function malloc(bytes) bind(C)
      import
      integer(c_int64_t), value :: bytes
    end function

    subroutine free(memory) bind(C)
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

contains

  function tally_at(user) result(seen)
    type(c_ptr), value :: user
    type(tally), pointer :: seen
    call c_f_pointer(user, seen)
  end function

  subroutine backwards(count, task, job, user) bind(C)
    integer(c_int64_t), value :: count
    type(c_funptr), value :: task
    type(c_ptr), value :: job, user
    procedure(hx_task), pointer :: run
    type(tally), pointer :: seen
    integer(c_int64_t) :: i
    seen => tally_at(user)
    call c_f_procpointer(task, run)
    do i = count - 1, 0, -1
      call run(i, job)
      seen%tasks = seen%tasks + 1
    end do
  end subroutine

  integer(c_int) function holds(user, address) bind(C)
    type(c_ptr), value :: user, address
    holds = merge(1, 0, c_associated(user) .and. c_associated(address, c_loc(on_device)))
  end function

  type(c_ptr) function take(user, bytes, on_host) bind(C)
    type(c_ptr), value :: user
    integer(c_int64_t), value :: bytes
    integer(c_int), value :: on_host
    type(tally), pointer :: seen
    seen => tally_at(user)
    if (on_host == 0) seen%blocks = seen%blocks + 1
    take = malloc(bytes)
  end function

  subroutine release(user, memory, on_host) bind(C)
    type(c_ptr), value :: user, memory
    integer(c_int), value :: on_host
    type(tally), pointer :: seen
    seen => tally_at(user)
    if (on_host == 0) seen%blocks = seen%blocks - 1
    call free(memory)
  end subroutine

  subroutine copy_element(from, from_index, to, to_index, bytes)
    type(c_ptr), intent(in) :: from, to
    integer(c_int64_t), intent(in) :: from_index, to_index, bytes
    integer(c_int8_t), pointer :: source(:, :), copy(:, :)
    call c_f_pointer(from, source, [bytes, from_index + 1])
    call c_f_pointer(to, copy, [bytes, to_index + 1])
    copy(:, to_index + 1) = source(:, from_index + 1)
  end subroutine

  integer(c_int) function copy(user, from, to, bytes, to_host) bind(C)
    type(c_ptr), value :: user, from, to
    integer(c_int64_t), value :: bytes
    integer(c_int), value :: to_host
    type(tally), pointer :: seen
    seen => tally_at(user)
    if (to_host /= 0) seen%copies = seen%copies + 1
    call copy_element(from, 0_c_int64_t, to, 0_c_int64_t, bytes)
    copy = 0
  end function

  integer(c_int64_t) function listed(list, i)
    type(c_ptr), intent(in) :: list
    integer(c_int64_t), intent(in) :: i
    integer(c_int64_t), pointer :: indexes(:)
    listed = i
    if (.not. c_associated(list)) return
    call c_f_pointer(list, indexes, [i + 1])
    listed = indexes(i + 1)
  end function

  integer(c_int) function move(user, kernel) bind(C)
    type(c_ptr), value :: user
    type(hx_move), intent(in) :: kernel
    type(tally), pointer :: seen
    integer(c_int64_t) :: i
    seen => tally_at(user)
    seen%kernels = seen%kernels + 1
    do i = 0, kernel%count - 1
      call copy_element(kernel%from, listed(kernel%from_indexes, i), kernel%to, listed(kernel%to_indexes, i), &
                        kernel%element_bytes)
    end do
    move = 0
  end function

  integer(c_int) function synchronize(user) bind(C)
    type(c_ptr), value :: user
    type(tally), pointer :: seen
    seen => tally_at(user)
    seen%waits = seen%waits + 1
    synchronize = 0
  end function
end module

program callbacks
  use lent
  use harness
  implicit none
  type(tally), target, volatile :: seen

  call start()
  call own_space()
  call lent_threads()
  call finish()

contains

  subroutine own_space()
    type(hx_space) :: space
    type(hx_grid) :: grid
    type(hx_field) :: field
    integer :: i, status
    call hx_space_create(world, hx_space_callbacks(), space, status=status)
    call check(status == HX_ERROR_ARGUMENT .and. .not. c_associated(space%ptr), 'a space needs callbacks')
    call hx_space_create_cuda(world, -1, space, status=status)
    call check(status /= HX_OK .and. .not. c_associated(space%ptr), 'there is no GPU number -1')
    call hx_space_create(world, hx_space_callbacks(contains=c_funloc(holds), allocate=c_funloc(take), &
                         release=c_funloc(release), copy=c_funloc(copy), launch_move=c_funloc(move), &
                         synchronize=c_funloc(synchronize)), space, user=c_loc(seen))
    call hx_space_set_stream(space, status=status)
    call check(status /= HX_OK, 'only a CUDA space has a stream')

    call hx_grid_create(world, [hx_axis(cells=4 * ranks, periodic=1)], grid)
    call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE, halo=1), field)
    on_device = [-1, (4 * me + i, i = 0, 3), -1]
    call hx_grid_exchange(grid, field, on_device)
    call check(all(on_device == [(modulo(4 * me + i, 4 * ranks), i = -1, 4)]), 'ghosts in the space')
    call check(min(seen%kernels, seen%copies, seen%waits, seen%blocks) > 0, 'the callbacks did the work')
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
    call hx_space_destroy(space)
    call check(seen%blocks == 0 .and. .not. c_associated(space%ptr), 'the space is released')
  end subroutine

  subroutine lent_threads()
    integer, parameter :: n = 2**17
    type(hx_grid) :: grid
    type(hx_field) :: field
    real(c_double), allocatable :: u(:, :)
    integer :: i, turn
    call hx_grid_create(world, [hx_axis(cells=n, tiles=1), hx_axis(cells=ranks, periodic=1)], grid)
    call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE, halo=1), field)
    allocate (u(0:n + 1, 0:2), source=-1d0)
    call hx_context_set_parallel_for(world, backwards, c_loc(seen))
    do turn = 1, 2
      seen%tasks = 0
      u(1:n, 1) = [(turn * i + me, i = 1, n)]
      call hx_grid_exchange(grid, field, u)
      call check(all(u(1:n, 2) == [(turn * i + modulo(me + 1, ranks), i = 1, n)]), 'ghosts of a large face')
      call check(seen%tasks > 0 .eqv. turn == 1, 'tasks run in the loop while it is lent')
      call hx_context_set_parallel_for(world)
    end do
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
  end subroutine
end program
