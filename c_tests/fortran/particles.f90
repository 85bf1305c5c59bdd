! A cutoff wider than a tile, on four ranks.
program particles
  use, intrinsic :: iso_fortran_env
  use halox
  use harness
  implicit none
  real(real64), parameter :: OWN(0:3) = [0.5d0, 3d0, 4d0, 7.5d0]
  real(real64), parameter :: GHOSTS(5, 0:3) = reshape([real(real64) :: 3, -4, 4, -0.5, 0, 0.5, 4, -0.5, 7.5, 0, &
                                                       0.5, 8.5, 3, -0.5, 7.5, 8.5, 3, 11, 4, 12], [5, 4])
  type(hx_grid) :: grid
  type(hx_particles) :: atoms
  type(hx_request) :: request
  real(real64), target :: state(2, 8), force(8)
  real(real64) :: faces(3)
  integer(int32), target :: id(8)
  integer :: owned, images, status

  call start()
  call hx_grid_create(world, [hx_axis(cells=8, periodic=1)], grid)
  call hx_particles_create(grid, [hx_particles_axis(low=0, high=8)], atoms)
  state(1, :4) = OWN + [8, -8, 0, 16]
  state(2, :) = 77
  id(:4) = [0, 1, 2, 3]

  call hx_particles_plan_migration(atoms, merge(9, 0, me == 0), hx_positions_of(state(1:1, :)), owned, status)
  call check(status == HX_ERROR_ARGUMENT, 'too few positions fail all ranks')
  call hx_particles_plan_migration(atoms, merge(4, 0, me == 0), hx_positions_of(state(1:1, :)), owned)
  call hx_particles_migrate(atoms, hx_positions_of(state(1:1, :)), [hx_array(atoms, id)])
  call check(owned == 1 .and. state(1, 1) == OWN(me) .and. id(1) == me, 'migration')

  call hx_particles_plan_ghosts(atoms, owned, hx_positions_of(state(1, :)), 4.5d0, images)
  call hx_particles_exchange(atoms, [hx_array(atoms, id)], hx_positions_of(state(1, :3)), status)
  call check_refused(status, 'room for 3 particles')
  call hx_particles_begin(atoms, [hx_array(atoms, id)], request, hx_positions_of(state(1, :)))
  call hx_request_wait(request)
  call check(all(state(1, 2:1 + images) == GHOSTS(:4 + me / 2, me)) .and. all(state(2, :) == 77), 'ghosts')
  call hx_particles_exchange(atoms, [hx_array(atoms, id)])
  call check(all(modulo(state(1, :1 + images), 8d0) == OWN(id(:1 + images))), 'their numbers')

  force = 1
  call hx_particles_exchange_reverse(atoms, HX_SUM, [hx_array(atoms, force)])
  call check(force(1) == 5 + me / 2, 'forces')

  call hx_particles_balance(atoms, owned, hx_positions_of(state(1, :)), [2d0])
  call hx_particles_set_box(atoms, [hx_particles_axis(low=0, high=16)])
  call hx_particles_list_faces(atoms, 0, faces)
  call check(all(faces == OWN(:2) + OWN(1:)), 'balanced faces in a box of twice the size')

  call hx_particles_destroy(atoms)
  call hx_grid_destroy(grid)
  call finish()
end program
