#!/usr/bin/env bash
# fuzz.sh [SECONDS [PARSER...]]: fuzzes each parser for that long under ASan and UBSan, in build-fuzz/.
# shellcheck source=tools/scripts/common.sh
. "$(dirname -- "$(readlink -f -- "$0")")/common.sh"

seconds=${1:-300}
parsers=("${@:2}")
((${#parsers[@]} > 0)) || parsers=(rinex obs almanac sky sp3 clk ionex antex nmea tables times carmen sigmf ion geojson kml osm obj camchain map_image scenario)
data=$(readlink -m -- "${NAVFORGE_TEST_DATA:-$root/../shared/data}")

# seed PARSER FILE...: the start of each file, in whole lines.
seed() {
  local file
  mkdir -p "corpus/$1"
  for file in "${@:2}"; do
    [[ ! -f $file ]] || head -c 6000 <(zcat -f -- "$file") | sed '$d' >"corpus/$1/${file##*/}"
  done
}

install_packages build checkout test fuzz
sanitizers='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
build build-fuzz fuzzer -DNAVFORGE_TESTS=ON -DNAVFORGE_FUZZ=ON -DNAVFORGE_CUDA=OFF -DNAVFORGE_ROS=OFF \
  -DNAVFORGE_WERROR=OFF -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Sanitized \
  "-DCMAKE_CXX_FLAGS=-O1 -g1 -w $sanitizers"
cd "$root/build-fuzz"

[[ -d $data ]] || echo "$data is absent, so only scenarios have seeds; set NAVFORGE_TEST_DATA." >&2
seed rinex "$data"/nav/rinex*/*
seed almanac "$data"/nav/almanac/*
seed sky "$data"/nav/rinex*/* "$data"/nav/almanac/*
seed sp3 "$data"/nav/*/*.[sS][pP]3*
# These have long headers, most of which is left out.
short() { zcat -f -- "$1" | grep -Ev 'COMMENT|DESCRIPTION|BIAS|SOLN STA|PRN LIST'; }
mkdir -p corpus/{clk,ionex,antex}
for file in "$data"/nav/*/*.CLK.gz; do [[ ! -f $file ]] || head -n 40 <(short "$file") >corpus/clk/seed; done
for file in "$data"/nav/*/*.atx.gz; do [[ ! -f $file ]] || head -n 50 <(short "$file") >corpus/antex/seed; done
for file in "$data"/nav/*/*.16i.gz; do
  [[ ! -f $file ]] || {
    head -n 36 <(short "$file") | sed 's/87.5 -87.5/87.5  85.0/'
    printf '%60sEND OF TEC MAP\n' ''
  } >corpus/ionex/seed
done
seed obs "$data"/town/*/*.obs.gz
seed nmea "$data"/trajectories/nmea/*
seed tables "$data"/trajectories/*/*
seed times "$data"/trajectories/kitti_o*/*times.txt "$data"/trajectories/kitti_oxts/*/timestamps.txt
seed sigmf "$data"/../released/samples/*.sigmf-meta
seed ion "$data"/../released/samples/*.sdrx
seed geojson
mkdir -p corpus/{kml,osm,obj,camchain}
echo '<kml><Placemark><Polygon><altitudeMode>absolute</altitudeMode><outerBoundaryIs><LinearRing><coordinates>
0,0,9 0.001,0,9 0,0.001,9 0,0,9</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark></kml>' >corpus/kml/seed
echo '<osm version="0.6"><node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="0.001"/><node id="3" lat="0.001" lon="0"/>
<way id="4"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="building" v="yes"/><tag k="height" v="4 m"/></way>
</osm>' >corpus/osm/seed
printf 'v %s\n' '0 0 0' '1 0 0' '1 1 0' '0 1 2' >corpus/obj/seed
printf 'f %s\n' '1 2 3' '1/1/1 -3 -2 4' >>corpus/obj/seed
echo 'cam0: {camera_model: pinhole, intrinsics: [400, 400, 320, 240], resolution: [640, 480], distortion_model: radtan,
  distortion_coeffs: [0, 0, 0, 0], T_cam_imu: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}' >corpus/camchain/seed
seed map_image "$data"/maps/*/*.pgm
seed carmen "$data"/maps/carmen/*.log.gz
seed scenario
cp "$root"/examples/*.json "$root"/tests/referee/scenarios/*.json corpus/scenario
grep -oE '"[a-z0-9_]+"' "$root/docs/scenario.schema.json" | sort -u | sed -E 's/"(.*)"/"\\"\1\\""/' >scenario.dict

failed=()
for parser in "${parsers[@]}"; do
  options=(-max_total_time="$seconds" -max_len=6000 -timeout=60 -close_fd_mask=2 -artifact_prefix="$parser-")
  [[ $parser != scenario ]] || options+=(-dict=scenario.dict)
  NAVFORGE_PARSER=$parser tests/fuzz/fuzzer "${options[@]}" "corpus/$parser" &>"$parser.log" || failed+=("$parser")
  echo "$parser: $(tail -n 1 "$parser.log")"
done
((${#failed[@]} == 0)) || fail "findings in ${failed[*]}; see their logs in build-fuzz/"
