foreach(name scores signals drive page requirements observations)
  navforge_command_test(report.${name} Python3::Interpreter -m unittest test_${name}
                        ENVIRONMENT NAVFORGE=$<TARGET_FILE:navforge>)
  set_tests_properties(report.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
