! Without a status, a failure ends the program. The argument says who finds it.
program stops
  use halox
  implicit none
  type(hx_context) :: context
  character(16) :: finder
  integer :: ranks, two(2)

  call get_command_argument(1, finder)
  call hx_context_create_serial(context)
  call hx_context_size(context, ranks)
  if (ranks /= 1) stop
  if (finder == 'library') call hx_context_broadcast(context, 5, two)
  if (finder == 'module') call hx_context_all_gather(context, [1, 2, 3], two)
end program
