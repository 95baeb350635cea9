foreach(part controls precise product_files rtcm cameras towns)
  navforge_python_test(referee.sky.${part} -p sky_runs test_${part}.py)
endforeach()
