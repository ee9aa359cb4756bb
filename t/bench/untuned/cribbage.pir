# Deals N cribbage hands, keeps the four cards that promise most, and scores them.
# In the manner of compiler output: every value is boxed and variables are lexicals.
# size: 3000

.namespace []

.sub "main" :main
    .param pmc argv
    new $P10, "ResizablePMCArray"
    .lex "@deck", $P10
    box $P11, 1630
    set_global "$seed", $P11
    set $I10, argv[1]
    box $P12, $I10
    .lex "$deals", $P12
    box $P13, 0
    .lex "$total", $P13
    box $P14, 0
    .lex "$best", $P14
    box $P15, 0
    .lex "$blanks", $P15
    box $P16, 0
    .lex "$card", $P16
  while10_test:
    find_lex $P17, "$card"
    unless $P17 < 52 goto while10_done
    find_lex $P18, "@deck"
    $P19 = "make_card"($P17)
    push $P18, $P19
    add $P20, $P17, 1
    store_lex "$card", $P20
    goto while10_test
  while10_done:
  while11_test:
    find_lex $P21, "$deals"
    unless $P21 > 0 goto while11_done
    find_lex $P22, "@deck"
    "shuffle_top"($P22)
    $P23 = "choose_hand"($P22)
    set $P24, $P22[6]
    $P25 = "score"($P23, $P24)
    find_lex $P26, "$total"
    add $P27, $P26, $P25
    store_lex "$total", $P27
    find_lex $P28, "$best"
    unless $P25 > $P28 goto if12_end
    store_lex "$best", $P25
  if12_end:
    unless $P25 == 0 goto if13_end
    find_lex $P29, "$blanks"
    add $P30, $P29, 1
    store_lex "$blanks", $P30
  if13_end:
    find_lex $P31, "$deals"
    sub $P32, $P31, 1
    store_lex "$deals", $P32
    goto while11_test
  while11_done:
    find_lex $P33, "$total"
    "say"("points ", $P33)
    find_lex $P34, "$best"
    "say"("best hand ", $P34)
    find_lex $P35, "$blanks"
    "say"("blank hands ", $P35)
    .return ()
.end

.sub "say"
    .param pmc items :slurpy
    join $S10, "", items
    say $S10
    .return ()
.end

.sub "random_below"
    .param pmc limit
    .lex "$limit", limit
    get_global $P10, "$seed"
    mul $P11, $P10, 48271
    mod $P12, $P11, 2147483647
    set_global "$seed", $P12
    find_lex $P13, "$limit"
    mod $P14, $P12, $P13
    .return ($P14)
.end

.sub "make_card"
    .param pmc number
    .lex "$number", number
    new $P10, "Hash"
    find_lex $P11, "$number"
    mod $P12, $P11, 13
    add $P13, $P12, 1
    set $P10["rank"], $P13
    fdiv $P14, $P11, 13
    set $P10["suit"], $P14
    set $P15, $P13
    unless $P13 > 10 goto if10_end
    box $P15, 10
  if10_end:
    set $P10["pips"], $P15
    .return ($P10)
.end

.sub "shuffle_top"
    .param pmc deck
    .lex "@deck", deck
    box $P10, 0
    .lex "$place", $P10
  while10_test:
    find_lex $P11, "$place"
    unless $P11 < 7 goto while10_done
    box $P12, 52
    sub $P13, $P12, $P11
    $P14 = "random_below"($P13)
    add $P15, $P11, $P14
    find_lex $P16, "@deck"
    set $P17, $P16[$P11]
    set $P18, $P16[$P15]
    set $P16[$P11], $P18
    set $P16[$P15], $P17
    add $P19, $P11, 1
    store_lex "$place", $P19
    goto while10_test
  while10_done:
    .return ()
.end

# The ways to make the target from the cards at or after the given place.
.sub "ways_to_make"
    .param pmc cards
    .param pmc place
    .param pmc target
    .lex "@cards", cards
    .lex "$place", place
    .lex "$target", target
    find_lex $P10, "$target"
    unless $P10 == 0 goto if10_end
    box $P11, 1
    .return ($P11)
  if10_end:
    find_lex $P12, "$place"
    find_lex $P13, "@cards"
    elements $I10, $P13
    if $P10 < 0 goto if11_then
    unless $P12 >= $I10 goto if11_end
  if11_then:
    box $P14, 0
    .return ($P14)
  if11_end:
    add $P15, $P12, 1
    set $P16, $P13[$P12]
    set $P17, $P16["pips"]
    sub $P18, $P10, $P17
    $P19 = "ways_to_make"($P13, $P15, $P18)
    $P20 = "ways_to_make"($P13, $P15, $P10)
    add $P21, $P19, $P20
    .return ($P21)
.end

.sub "pairs_and_runs"
    .param pmc cards
    .lex "@cards", cards
    new $P10, "ResizablePMCArray"
    .lex "@held", $P10
    box $P11, 0
    .lex "$points", $P11
    box $P12, 0
    .lex "$length", $P12
    box $P13, 1
    .lex "$ways", $P13
    box $P14, 1
    .lex "$rank", $P14
    find_lex $P15, "@cards"
    iter $P16, $P15
  for10_next:
    unless $P16 goto for10_done
    shift $P17, $P16
    set $P18, $P17["rank"]
    find_lex $P19, "@held"
    set $P20, $P19[$P18]
    unless null $P20 goto vivify11
    box $P20, 0
  vivify11:
    find_lex $P21, "$points"
    mul $P22, $P20, 2
    add $P23, $P21, $P22
    store_lex "$points", $P23
    add $P24, $P20, 1
    set $P19[$P18], $P24
    goto for10_next
  for10_done:
  while12_test:
    find_lex $P25, "$rank"
    unless $P25 <= 14 goto while12_done
    find_lex $P26, "@held"
    set $P27, $P26[$P25]
    find_lex $P28, "$length"
    find_lex $P29, "$ways"
    if null $P27 goto if13_else
    add $P30, $P28, 1
    store_lex "$length", $P30
    mul $P31, $P29, $P27
    store_lex "$ways", $P31
    goto if13_end
  if13_else:
    unless $P28 >= 3 goto if14_end
    find_lex $P32, "$points"
    mul $P33, $P28, $P29
    add $P34, $P32, $P33
    store_lex "$points", $P34
  if14_end:
    box $P35, 0
    store_lex "$length", $P35
    box $P36, 1
    store_lex "$ways", $P36
  if13_end:
    add $P37, $P25, 1
    store_lex "$rank", $P37
    goto while12_test
  while12_done:
    find_lex $P38, "$points"
    .return ($P38)
.end

.sub "score"
    .param pmc hand
    .param pmc starter
    .lex "@hand", hand
    .lex "$starter", starter
    new $P10, "ResizablePMCArray"
    .lex "@cards", $P10
    box $P11, 0
    .lex "$points", $P11
    box $P12, 4
    .lex "$flush", $P12
    find_lex $P13, "@hand"
    set $P14, $P13[0]
    set $P15, $P14["suit"]
    find_lex $P16, "$starter"
    set $P17, $P16["suit"]
    unless $P15 == $P17 goto if10_end
    box $P18, 5
    store_lex "$flush", $P18
  if10_end:
    iter $P19, $P13
  for11_next:
    unless $P19 goto for11_done
    shift $P20, $P19
    find_lex $P21, "@cards"
    push $P21, $P20
    set $P22, $P20["suit"]
    unless $P22 != $P15 goto if12_end
    box $P23, 0
    store_lex "$flush", $P23
  if12_end:
    set $P24, $P20["rank"]
    unless $P24 == 11 goto for11_next
    unless $P22 == $P17 goto for11_next
    box $P25, 1
    store_lex "$points", $P25
    goto for11_next
  for11_done:
    find_lex $P26, "@cards"
    push $P26, $P16
    $P27 = "ways_to_make"($P26, 0, 15)
    mul $P28, $P27, 2
    $P29 = "pairs_and_runs"($P26)
    add $P30, $P28, $P29
    find_lex $P31, "$points"
    add $P32, $P30, $P31
    find_lex $P33, "$flush"
    add $P34, $P32, $P33
    .return ($P34)
.end

# Tries every two discards from the top six cards, against a few sample starters.
.sub "choose_hand"
    .param pmc deck
    .lex "@deck", deck
    null $P10
    .lex "@choice", $P10
    box $P11, -1
    .lex "$promise", $P11
    box $P12, 0
    .lex "$discards", $P12
  while10_test:
    find_lex $P13, "$discards"
    unless $P13 < 36 goto while10_done
    fdiv $P14, $P13, 6
    mod $P15, $P13, 6
    unless $P14 < $P15 goto if11_end
    new $P16, "ResizablePMCArray"
    find_lex $P17, "@deck"
    box $P18, 0
  for12_next:
    if $P18 == $P14 goto if13_end
    if $P18 == $P15 goto if13_end
    set $P19, $P17[$P18]
    push $P16, $P19
  if13_end:
    add $P18, $P18, 1
    if $P18 < 6 goto for12_next
    box $P20, 0
    box $P21, 7
  for14_next:
    set $P22, $P17[$P21]
    $P23 = "score"($P16, $P22)
    add $P20, $P20, $P23
    add $P21, $P21, 9
    if $P21 < 52 goto for14_next
    find_lex $P24, "$promise"
    unless $P20 > $P24 goto if11_end
    store_lex "$promise", $P20
    store_lex "@choice", $P16
  if11_end:
    add $P25, $P13, 1
    store_lex "$discards", $P25
    goto while10_test
  while10_done:
    find_lex $P26, "@choice"
    .return ($P26)
.end
