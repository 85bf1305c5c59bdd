! Publishers, borders and checkpoints, on a row of ranks.
program publishers
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  type(hx_layer), parameter :: layer = hx_layer(nx=4, ny=3, nf=2, nbatch=2, left=2, right=1, down=0, up=1)
  type(hx_block) :: block
  type(hx_border) :: border
  type(hx_publisher) :: publisher
  type(hx_request) :: request
  real, target :: activity(2, -1:5, 0:3, 2)
  real :: right(2, -1:5, 0:3, 2)
  real, pointer :: level(:, :, :, :), flat(:)
  type(hx_active), pointer :: active(:)
  real(real64) :: time
  integer :: f, x, y, b, status
  logical :: done

  call start()
  call hx_block_create(world, block, grid=hx_triple(rows=1, columns=ranks, batches=1))
  right = 0
  do concurrent (f = 1:2, x = -1:5, y = 1:3, b = 1:2, 4 * me + x >= 1 .and. 4 * me + x <= 4 * ranks)
    right(f, x, y, b) = f + 10 * (4 * me + x) + 1000 * y + 10000 * b
  end do
  activity = 0
  activity(:, 1:4, :, :) = right(:, 1:4, :, :)

  call hx_publisher_create(block, layer, 2, publisher, hx_publisher_options(sparse=1))
  call hx_publisher_publish(publisher, activity, 1.5d0)
  call hx_publisher_increase_time_level(publisher)
  call hx_publisher_acquire(publisher, level)
  call check(all(lbound(level) == lbound(right)) .and. all(ubound(level) == ubound(right)), 'bounds')
  level = 2 * activity
  call hx_publisher_commit(publisher, 2.5d0)
  call check_levels(publisher)
  done = .false.
  call hx_publisher_is_exchange_finished(publisher, 0, done)
  call hx_publisher_last_update_time(publisher, 1, 1, time)
  call check(done .and. time == 1.5d0, 'state and time')

  call hx_publisher_create_cube(publisher, 1, flat)
  call hx_publisher_active(publisher, 1, 1, active)
  call check(size(active) == count(right(:, :, :, 2) /= 0), 'the length of a list')
  call check(all(active%value == flat(size(flat) / 2 + active%index + 1)), 'the entries of a list')
  call hx_publisher_active(publisher, 2, 1, active, status)
  call check_refused(status, 'is 2, expected 0 to 1')
  call checkpoints()

  call hx_publisher_edit(publisher, 1, level)
  level = 0
  call hx_publisher_active(publisher, 0, 1, active)
  call check(size(active) == 0, 'a list after an edit')
  call hx_publisher_destroy(publisher)

  call hx_border_create(block, layer, border)
  call hx_border_begin(border, activity, request)
  call hx_request_wait(request)
  call check(all(activity == right), 'a border exchange')
  call hx_border_destroy(border)
  call hx_block_destroy(block)
  call on_a_field()
  call finish()

contains

  subroutine check_levels(ring)
    type(hx_publisher), intent(in) :: ring
    call hx_publisher_create_cube(ring, 0, level)
    call check(all(level == 2 * right), 'level 0')
    call hx_publisher_create_cube(ring, 1, level)
    call check(all(level == right), 'level 1')
  end subroutine

  subroutine checkpoints()
    integer, parameter :: formats(3) = [HX_CHECKPOINT_BATCH_MAJOR, HX_CHECKPOINT_LEVEL_MAJOR, HX_CHECKPOINT_EXACT]
    type(hx_publisher) :: restored
    character(80) :: mode, path
    integer :: k, unit
    call get_environment_variable('TEST_MODE', mode)
    write (path, '(a, i0, a)') 'checkpoint-', ranks, mode(:20)
    do k = 1, 3
      call hx_publisher_save(publisher, path, formats(k), 2.5d0)
      call hx_publisher_create(block, layer, 2, restored)
      call hx_publisher_load(restored, path, formats(k))
      call check_levels(restored)
      call hx_publisher_destroy(restored)
    end do
    call hx_context_barrier(world)
    if (me == 0) then
      open (newunit=unit, file=path, status='old')
      close (unit, status='delete')
    end if
    call hx_context_barrier(world)
    call hx_publisher_load(publisher, path, HX_CHECKPOINT_EXACT, status)
    call check(status == HX_ERROR_FILE, 'a missing file')
    call check(index(hx_last_error(), trim(path)) > 0, 'the name of a missing file')
  end subroutine

  subroutine on_a_field()
    type(hx_grid) :: grid
    type(hx_field) :: field
    complex(real64), pointer :: line(:)
    call hx_grid_create(world, [hx_axis(cells=ranks, periodic=1)], grid)
    call hx_field_create(grid, hx_field_spec(type=HX_DOUBLE_COMPLEX, halo=1), field)
    call hx_publisher_create_for_field(field, 1, publisher)
    call hx_publisher_acquire(publisher, line)
    line(1) = cmplx(me, 1, real64)
    call hx_publisher_commit(publisher, 0d0)
    call hx_publisher_create_cube(publisher, 0, line)
    call check(lbound(line, 1) == 0 .and. all(line == cmplx(modulo(me + [-1, 0, 1], ranks), 1, real64)), 'a field')
    call hx_publisher_destroy(publisher)
    call hx_field_destroy(field)
    call hx_grid_destroy(grid)
  end subroutine
end program
