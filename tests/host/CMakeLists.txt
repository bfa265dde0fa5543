foreach(folder IN ITEMS stats report verdict model probes cli)
  add_subdirectory(${folder})
endforeach()
