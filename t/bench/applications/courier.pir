# Plans a courier's rounds by always driving to the nearest open address, found in a k-d tree.
# It is written as a compiler would emit it: every value is a PMC and every variable a lexical.
# size: 750

.namespace []
.sub "_block10" :anon :main :subid("unit")
    .param pmc argv
    .const "Sub" $P11 = "random"
    .const "Sub" $P12 = "insert"
    .const "Sub" $P13 = "nearest"
    .const "Sub" $P14 = "drive_round"
    capture_lex $P11
    capture_lex $P12
    capture_lex $P13
    capture_lex $P14
    .lex "$seed", $P15
    .lex "$rounds", $P16
    .lex "$total", $P17
    .lex "$visits", $P18
    box $P19, 1860
    store_lex "$seed", $P19
    set $I20, argv[1]
    box $P21, $I20
    store_lex "$rounds", $P21
    box $P22, 0
    store_lex "$total", $P22
    box $P23, 0
    store_lex "$visits", $P23
  while24_test:
    find_lex $P25, "$rounds"
    box $P26, 0
    isgt $I27, $P25, $P26
    unless $I27, while24_done
    box $P28, 250
    $P29 = "drive_round"($P28)
    find_lex $P30, "$total"
    add $P31, $P30, $P29
    store_lex "$total", $P31
    find_lex $P32, "$rounds"
    sub $P33, $P32, 1
    store_lex "$rounds", $P33
    goto while24_test
  while24_done:
    box $P34, "blocks driven: "
    find_lex $P35, "$total"
    concat $P36, $P34, $P35
    say $P36
    box $P37, "nodes visited: "
    find_lex $P38, "$visits"
    concat $P39, $P37, $P38
    say $P39
.end

.sub "random" :subid("random") :outer("unit")
    .param pmc param_40
    .lex "$limit", param_40
    find_lex $P41, "$seed"
    mul $P42, $P41, 48271
    mod $P43, $P42, 2147483647
    store_lex "$seed", $P43
    find_lex $P44, "$seed"
    find_lex $P45, "$limit"
    mod $P46, $P44, $P45
    .return ($P46)
.end

# The two coordinates change places at each level, so a node always splits on its "along".
.sub "insert" :subid("insert") :outer("unit")
    .param pmc param_47
    .param pmc param_48
    .param pmc param_49
    .param pmc param_50
    .lex "$node", param_47
    .lex "@address", param_48
    .lex "$along", param_49
    .lex "$across", param_50
    .lex "$side", $P51
    find_lex $P52, "$node"
    unless_null $P52, if53_end
    new $P54, ["Hash"]
    find_lex $P55, "@address"
    set $P54["address"], $P55
    find_lex $P56, "$along"
    set $P54["along"], $P56
    find_lex $P57, "$across"
    set $P54["across"], $P57
    box $P58, 1
    set $P54["open"], $P58
    .return ($P54)
  if53_end:
    find_lex $P59, "$along"
    find_lex $P60, "$node"
    set $P61, $P60["along"]
    islt $I62, $P59, $P61
    if $I62, if63_then
    box $P64, "high"
    goto if63_end
  if63_then:
    box $P64, "low"
  if63_end:
    store_lex "$side", $P64
    find_lex $P65, "$node"
    find_lex $P66, "$side"
    set $P67, $P65[$P66]
    find_lex $P68, "@address"
    find_lex $P69, "$across"
    find_lex $P70, "$along"
    $P71 = "insert"($P67, $P68, $P69, $P70)
    find_lex $P72, "$node"
    find_lex $P73, "$side"
    set $P72[$P73], $P71
    find_lex $P74, "$node"
    .return ($P74)
.end

.sub "nearest" :subid("nearest") :outer("unit")
    .param pmc param_75
    .param pmc param_76
    .lex "$tree", param_75
    .lex "@from", param_76
    .lex "$best", $P77
    .lex "$shortest", $P78
    .lex "&search", $P79
    box $P80, 1000000
    store_lex "$shortest", $P80
    .const "Sub" $P81 = "search"
    newclosure $P82, $P81
    store_lex "&search", $P82
    find_lex $P83, "&search"
    find_lex $P84, "$tree"
    find_lex $P85, "@from"
    set $P86, $P85[0]
    set $P87, $P85[1]
    $P83($P84, $P86, $P87)
    find_lex $P88, "$best"
    find_lex $P89, "$shortest"
    .return ($P88, $P89)
.end

.sub "_block90" :anon :subid("search") :outer("nearest")
    .param pmc param_91
    .param pmc param_92
    .param pmc param_93
    .lex "$node", param_91
    .lex "$along", param_92
    .lex "$across", param_93
    .lex "$offset", $P94
    .lex "$distance", $P95
    .lex "$near", $P96
    .lex "$far", $P97
    find_lex $P98, "$visits"
    add $P99, $P98, 1
    store_lex "$visits", $P99
    find_lex $P100, "$along"
    find_lex $P101, "$node"
    set $P102, $P101["along"]
    sub $P103, $P100, $P102
    store_lex "$offset", $P103
    find_lex $P104, "$node"
    set $P105, $P104["open"]
    unless $P105, if106_end
    find_lex $P107, "$offset"
    abs $P108, $P107
    find_lex $P109, "$across"
    find_lex $P110, "$node"
    set $P111, $P110["across"]
    sub $P112, $P109, $P111
    abs $P113, $P112
    add $P114, $P108, $P113
    store_lex "$distance", $P114
    find_lex $P115, "$distance"
    find_lex $P116, "$shortest"
    islt $I117, $P115, $P116
    unless $I117, if106_end
    find_lex $P118, "$distance"
    store_lex "$shortest", $P118
    find_lex $P119, "$node"
    store_lex "$best", $P119
  if106_end:
    find_lex $P120, "$offset"
    box $P121, 0
    islt $I122, $P120, $P121
    find_lex $P123, "$node"
    if $I122, if124_then
    set $P125, $P123["high"]
    set $P126, $P123["low"]
    goto if124_end
  if124_then:
    set $P125, $P123["low"]
    set $P126, $P123["high"]
  if124_end:
    store_lex "$near", $P125
    store_lex "$far", $P126
    find_lex $P127, "$near"
    if_null $P127, if128_end
    find_lex $P129, "&search"
    find_lex $P130, "$across"
    find_lex $P131, "$along"
    $P129($P127, $P130, $P131)
  if128_end:
    # The far side matters only if the dividing street is nearer than the best address so far.
    find_lex $P132, "$far"
    if_null $P132, if133_end
    find_lex $P134, "$offset"
    abs $P135, $P134
    find_lex $P136, "$shortest"
    islt $I137, $P135, $P136
    unless $I137, if133_end
    find_lex $P138, "&search"
    find_lex $P139, "$across"
    find_lex $P140, "$along"
    $P138($P132, $P139, $P140)
  if133_end:
    .return ()
.end

.sub "drive_round" :subid("drive_round") :outer("unit")
    .param pmc param_141
    .lex "$stops", param_141
    .lex "$tree", $P142
    .lex "$parcels", $P143
    .lex "@position", $P144
    .lex "$driven", $P145
    box $P146, 0
    store_lex "$parcels", $P146
  while147_test:
    find_lex $P148, "$parcels"
    find_lex $P149, "$stops"
    islt $I150, $P148, $P149
    unless $I150, while147_done
    box $P151, 1000
    $P152 = "random"($P151)
    box $P153, 1000
    $P154 = "random"($P153)
    new $P155, ["ResizablePMCArray"]
    push $P155, $P152
    push $P155, $P154
    find_lex $P156, "$tree"
    $P157 = "insert"($P156, $P155, $P152, $P154)
    store_lex "$tree", $P157
    find_lex $P158, "$parcels"
    add $P159, $P158, 1
    store_lex "$parcels", $P159
    goto while147_test
  while147_done:
    # The depot is in the middle of the town.
    new $P160, ["ResizablePMCArray"]
    box $P161, 500
    push $P160, $P161
    box $P162, 500
    push $P160, $P162
    store_lex "@position", $P160
    box $P163, 0
    store_lex "$driven", $P163
  while164_test:
    find_lex $P165, "$parcels"
    unless $P165, while164_done
    find_lex $P166, "$tree"
    find_lex $P167, "@position"
    ($P168, $P169) = "nearest"($P166, $P167)
    box $P170, 0
    set $P168["open"], $P170
    set $P171, $P168["address"]
    store_lex "@position", $P171
    find_lex $P172, "$driven"
    add $P173, $P172, $P169
    store_lex "$driven", $P173
    find_lex $P174, "$parcels"
    sub $P175, $P174, 1
    store_lex "$parcels", $P175
    goto while164_test
  while164_done:
    find_lex $P176, "$driven"
    .return ($P176)
.end
