file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  halox_program(example_${name} "${source}")
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  halox_launch_test(NAME example:${name} MODE shared RANKS 4 COMMAND $<TARGET_FILE:example_${name}>
    LABELS example TIMEOUT 120)
endforeach()
