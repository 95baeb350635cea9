navforge_python_test(driving.missions test_missions.py)
navforge_python_test(driving.seeded test_seeded.py -k "not all_goals")
navforge_python_test(driving.all_goals SLOW test_seeded.py -k all_goals)
