# referee_test(<name> <script> [SLOW] arguments after the program...)
function(referee_test name script)
  navforge_command_test(referee.${name} IN_BUILD_FOLDER Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script}
                        $<TARGET_FILE:navforge> ${ARGN})
endfunction()

# gnss_sdr_test(<name> <scenario> [SLOW] options of check_fixes.py...)
function(gnss_sdr_test name scenario)
  referee_test(${name} check_fixes.py ${CMAKE_CURRENT_SOURCE_DIR}/scenarios/${scenario}.json ${ARGN})
  # COST starts these long tests first.
  set_tests_properties(referee.${name} PROPERTIES COST 100)
endfunction()

set(parked --mean-under-m 1.5)
set(driving --rms-under-m 5)

gnss_sdr_test(parked_real_if parked ${parked} --channel [[{"sample_rate_hz": 5200000, "format": "ri8"}]])
# An IF other than the default, which is a quarter of the sample rate.
gnss_sdr_test(driving_real_if driving ${driving}
              --channel [[{"sample_rate_hz": 5400000, "lo_hz": 1574170000, "format": "ri16"}]])

# A cheap front end: packed 2-bit samples and a TCXO that is off in time and frequency.
gnss_sdr_test(packed_baseband cheap_front_end --mean-under-m 3)
gnss_sdr_test(packed_real_if cheap_front_end --mean-under-m 3 --channel [[{"sample_rate_hz": 5200000, "format": "ri2"}]])

gnss_sdr_test(week_end week_end ${parked} --last-toe-s 0)

# These repeat parked_real_if, driving_real_if and rinex2_handover in ci8, which week_end and real_drive confirm.
gnss_sdr_test(parked_baseband parked SLOW ${parked})
gnss_sdr_test(driving_baseband driving SLOW ${driving})
gnss_sdr_test(handover handover SLOW ${parked} --last-toe-s 532800)

# A real day's ephemerides, across their handover from 02:00 to 04:00.
gnss_sdr_test(rinex2_handover handover ${parked} --last-toe-s 532800 --ephemeris nav/rinex2/brdc0010.22n
              --channel [[{"sample_rate_hz": 2600000, "format": "ci16"}]])

# While the receiver fixes, the car turns through 200 degrees at 7 to 20 m/s. Of seven satellites, G07 is
# unhealthy and gnss-sdr 0.0.17 refuses G04's IODC of over 255. All the other five are needed, so the slice
# starts 12 s before a frame, at 22:22:48: time enough to recover from a false lock.
gnss_sdr_test(real_drive real_drive ${driving} --slice-s 3246 3309 --satellites 5
              --trajectory trajectories/rtklib_pos/demo5_b34f_f.pos --ephemeris nav/rinex3/ublox_rover.nav)

# Near the solar maximum, by day, a receiver that lacks the file's ionosphere terms is over 10 m off. The drive
# starts 6 s before a frame, so the page with those terms ends at 30 s.
set(active_sky active_sky --rms-under-m 3 --score-from-s 30.2)
gnss_sdr_test(ionosphere_2023 ${active_sky} --ephemeris nav/rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz
              --set /start_gps_time=2023-03-12T05:00:24)
gnss_sdr_test(ionosphere_2024 ${active_sky} SLOW --ephemeris nav/rinex3/CORD00ARG_R_20240920000_01D_MN.rnx.gz
              --set /start_gps_time=2024-04-01T18:00:24 --set /origin/lat_deg=-31.5 --set /origin/lon_deg=-64.5)
# Of eight satellites, one is at the mask, and gnss-sdr 0.0.17 refuses two for an IODC of over 255.
gnss_sdr_test(ionosphere_2024_ublox ${active_sky} SLOW --satellites 5
              --ephemeris nav/rinex3/2024_09_20_10_17_06.nav.gz
              --set /start_gps_time=2024-09-20T11:30:24 --set /origin/lat_deg=48 --set /origin/lon_deg=5)

gnss_sdr_test(galileo_e1 galileo_e1 --mean-under-m 3 --first-fix-s 24 --satellites 6)
gnss_sdr_test(galileo_e5a galileo_e5a SLOW --mean-under-m 3 --first-fix-s 72 --satellites 5)
gnss_sdr_test(galileo_e5b galileo_e5b SLOW --mean-under-m 3 --first-fix-s 45 --satellites 5)
gnss_sdr_test(gps_l2c gps_l2c SLOW --mean-under-m 10 --first-fix-s 52 --satellites 6)
gnss_sdr_test(gps_l5 gps_l5 SLOW --mean-under-m 10 --first-fix-s 32 --satellites 5)

# gnss-sdr corrects B3I and G2 for the ionosphere as if they were B1I and G1, and ignores G2's group delay.
# B3I and G1 are made as strong as GPS, since it misses or loses their lowest satellites at 39 to 40 dB-Hz.
gnss_sdr_test(beidou_b1i beidou --mean-under-m 3 --first-fix-s 36)
gnss_sdr_test(beidou_b3i beidou SLOW --mean-under-m 3 --first-fix-s 36
              --channel [[{"signals": ["beidou_b3i"], "sample_rate_hz": 12500000}]]
              --set [=[/sky/signals=[{"signal": "beidou_b3i", "power_db": 0}]]=])
gnss_sdr_test(glonass_g1 glonass_g1 SLOW --mean-under-m 3 --first-fix-s 23 --satellites 6
              --set [=[/sky/signals=[{"signal": "glonass_g1", "power_db": 0}]]=])
gnss_sdr_test(glonass_g2 glonass_g2 SLOW --mean-under-m 5 --first-fix-s 23 --satellites 6)

# pocket_sdr_test(<scenario> options of check_pocket_sdr.py...): slow, and alone, since it replays by the clock.
function(pocket_sdr_test scenario)
  referee_test(pocket_${scenario} check_pocket_sdr.py SLOW ${CMAKE_CURRENT_SOURCE_DIR}/scenarios/${scenario}.json ${ARGN})
  set_tests_properties(referee.pocket_${scenario} PROPERTIES RUN_SERIAL ON)
endfunction()

pocket_sdr_test(beidou_b1i --mean-under-m 3)
pocket_sdr_test(beidou_b2i)
pocket_sdr_test(glonass_g1)
pocket_sdr_test(glonass_g2)
pocket_sdr_test(gps_l1c --mean-under-m 3 --speed 1)
pocket_sdr_test(beidou_b1c --mean-under-m 3 --speed 1)
pocket_sdr_test(navic_l5 --mean-under-m 3 --speed 3)
referee_test(pocket_every_signal check_every_signal.py SLOW)
set_tests_properties(referee.pocket_every_signal PROPERTIES RUN_SERIAL ON)

foreach(input gps-sdr-sim live)
  referee_test(${input} check_other_inputs.py SLOW ${input})
  set_tests_properties(referee.${input} PROPERTIES RUN_SERIAL ON)
endforeach()

add_subdirectory(sky)
