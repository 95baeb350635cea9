foreach(part controls precise product_files rtcm)
  navforge_python_test(referee.sky.${part} -p sky_runs test_${part}.py)
endforeach()
