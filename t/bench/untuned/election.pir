# Counts ranked ballots by instant runoff in many districts, and compares each
# winner with that of a Borda count. It is laid out as a compiler for a dynamic
# language would emit it: every value in a PMC, every variable a lexical,
# numbered temporaries and labels, and named arguments with defaults.
# size: 6500

.sub 'main' :main :subid('unit')
    .param pmc argv
    .lex '$districts', $P10
    .lex '$seed', $P11
    .lex '@parties', $P12
    .lex '%seats', $P13
    .lex '$rounds', $P14
    .lex '$disputed', $P15
    $I10 = argv[1]
    $P10 = box $I10
    $P11 = box 1867
    $P12 = split ' ', 'amber blue coral dune elm fern'
    $P13 = new ['Hash']
    $P14 = box 0
    $P15 = box 0
    .const 'Sub' $P16 = 'random'
    capture_lex $P16
    .const 'Sub' $P17 = 'count_district'
    capture_lex $P17
  while_1_test:
    find_lex $P18, '$districts'
    unless $P18 > 0 goto while_1_end
    'count_district'()
    find_lex $P19, '$districts'
    sub $P20, $P19, 1
    store_lex '$districts', $P20
    goto while_1_test
  while_1_end:
    find_lex $P21, '@parties'
    iter $P22, $P21
  for_2_test:
    unless $P22 goto for_2_end
    shift $P23, $P22
    find_lex $P24, '%seats'
    set $P25, $P24[$P23]
    unless_null $P25, vivify_3
    box $P25, 0
  vivify_3:
    'report'($P23 :named('label'), $P25 :named('value'))
    goto for_2_test
  for_2_end:
    find_lex $P26, '$rounds'
    'report'('rounds' :named('label'), $P26 :named('value'))
    find_lex $P27, '$disputed'
    'report'('disputed' :named('label'), $P27 :named('value'))
.end

.sub 'report'
    .param pmc label :named('label')
    .param pmc value :named('value')
    concat $P10, label, ' '
    concat $P11, $P10, value
    say $P11
.end

.sub 'random' :subid('random') :outer('unit')
    .param pmc below :named('below')
    .param pmc base :named('base') :optional
    .param int has_base :opt_flag
    if has_base goto default_4
    box base, 0
  default_4:
    .lex '$below', below
    .lex '$base', base
    find_lex $P10, '$seed'
    mul $P11, $P10, 48271
    mod $P12, $P11, 2147483647
    store_lex '$seed', $P12
    find_lex $P13, '$below'
    mod $P14, $P12, $P13
    find_lex $P15, '$base'
    add $P16, $P14, $P15
    .return ($P16)
.end

# A voter ranks the nearest candidates on a left-to-right scale.
.sub 'fill_ballot'
    .param pmc candidates
    .param pmc leaning :named('leaning')
    .param pmc depth :named('depth')
    .lex '@candidates', candidates
    .lex '$leaning', leaning
    .lex '$depth', depth
    .lex '@ranking', $P10
    .lex '$candidate', $P11
    .lex '$at', $P12
    new $P10, ['ResizablePMCArray']
    find_lex $P13, '@candidates'
    iter $P14, $P13
  for_5_test:
    unless $P14 goto for_5_end
    shift $P11, $P14
    set $P15, $P11['stance']
    find_lex $P16, '$leaning'
    sub $P17, $P15, $P16
    abs $P18, $P17
    set $P11['distance'], $P18
    elements $I10, $P10
    box $P12, $I10
  while_6_test:
    unless $P12 > 0 goto while_6_end
    sub $P19, $P12, 1
    set $P20, $P10[$P19]
    set $P21, $P20['distance']
    unless $P21 > $P18 goto while_6_end
    set $P10[$P12], $P20
    store_lex '$at', $P19
    goto while_6_test
  while_6_end:
    set $P10[$P12], $P11
    goto for_5_test
  for_5_end:
  while_7_test:
    find_lex $P22, '@ranking'
    elements $I11, $P22
    box $P23, $I11
    find_lex $P24, '$depth'
    unless $P23 > $P24 goto while_7_end
    pop $P25, $P22
    goto while_7_test
  while_7_end:
    find_lex $P26, '@ranking'
    .return ($P26)
.end

.sub 'credit'
    .param pmc candidate
    .param pmc field :named('field')
    .param pmc amount :named('amount') :optional
    .param int has_amount :opt_flag
    if has_amount goto default_8
    box amount, 1
  default_8:
    .lex '$candidate', candidate
    .lex '$field', field
    .lex '$amount', amount
    find_lex $P10, '$candidate'
    find_lex $P11, '$field'
    set $P12, $P10[$P11]
    find_lex $P13, '$amount'
    add $P14, $P12, $P13
    set $P10[$P11], $P14
    .return ($P14)
.end

# The standing candidate with most, or with a sign of -1 least, in a field.
.sub 'extreme'
    .param pmc candidates
    .param pmc field :named('by')
    .param pmc sign :named('sign') :optional
    .param int has_sign :opt_flag
    if has_sign goto default_9
    box sign, 1
  default_9:
    .lex '$field', field
    .lex '$sign', sign
    .lex '$best', $P10
    .lex '$record', $P11
    null $P10
    null $P11
    iter $P12, candidates
  for_10_test:
    unless $P12 goto for_10_end
    shift $P13, $P12
    set $P14, $P13['standing']
    unless $P14 goto for_10_test
    find_lex $P15, '$field'
    set $P16, $P13[$P15]
    find_lex $P17, '$sign'
    mul $P18, $P16, $P17
    if_null $P10, if_11_then
    find_lex $P19, '$record'
    unless $P18 > $P19 goto for_10_test
  if_11_then:
    store_lex '$best', $P13
    store_lex '$record', $P18
    goto for_10_test
  for_10_end:
    .return ($P10)
.end

# Gives each ballot to its first standing choice; returns how many still count.
.sub 'distribute'
    .param pmc ballots :named('ballots')
    .param pmc candidates :named('among')
    .lex '@ballots', ballots
    .lex '@candidates', candidates
    .lex '$live', $P10
    box $P10, 0
    find_lex $P11, '@candidates'
    iter $P12, $P11
  for_12_test:
    unless $P12 goto for_12_end
    shift $P13, $P12
    box $P14, 0
    set $P13['votes'], $P14
    goto for_12_test
  for_12_end:
    find_lex $P15, '@ballots'
    iter $P16, $P15
  for_13_test:
    unless $P16 goto for_13_end
    shift $P17, $P16
    iter $P18, $P17
  for_14_test:
    unless $P18 goto for_13_test
    shift $P19, $P18
    set $P20, $P19['standing']
    unless $P20 goto for_14_test
    'credit'($P19, 'votes' :named('field'))
    find_lex $P21, '$live'
    add $P22, $P21, 1
    store_lex '$live', $P22
    goto for_13_test
  for_13_end:
    find_lex $P23, '$live'
    .return ($P23)
.end

.sub 'record'
    .param pmc fields :slurpy :named
    .return (fields)
.end

.sub 'count_district' :subid('count_district') :outer('unit')
    .lex '@candidates', $P10
    .lex '@ballots', $P11
    .lex '$voters', $P12
    .lex '$points', $P13
    .lex '$favourite', $P14
    .lex '$leader', $P15
    new $P10, ['ResizablePMCArray']
    new $P11, ['ResizablePMCArray']
    find_lex $P16, '@parties'
    iter $P17, $P16
  for_15_test:
    unless $P17 goto for_15_end
    shift $P18, $P17
    $P19 = 'random'(100 :named('below'))
    $P20 = 'record'($P18 :named('party'), $P19 :named('stance'), 1 :named('standing'), 0 :named('points'))
    find_lex $P21, '@candidates'
    push $P21, $P20
    goto for_15_test
  for_15_end:
    $P12 = 'random'(40 :named('below'), 60 :named('base'))
  while_16_test:
    find_lex $P22, '$voters'
    unless $P22 > 0 goto while_16_end
    sub $P23, $P22, 1
    store_lex '$voters', $P23
    $P24 = 'random'(100 :named('below'))
    $P25 = 'random'(2 :named('base'), 4 :named('below'))
    find_lex $P26, '@candidates'
    $P27 = 'fill_ballot'($P26, $P24 :named('leaning'), $P25 :named('depth'))
    find_lex $P28, '@ballots'
    push $P28, $P27
    box $P13, 5
    iter $P29, $P27
  for_17_test:
    unless $P29 goto while_16_test
    shift $P30, $P29
    find_lex $P31, '$points'
    'credit'($P30, 'points' :named('field'), $P31 :named('amount'))
    sub $P32, $P31, 1
    store_lex '$points', $P32
    goto for_17_test
  while_16_end:
    $P14 = 'extreme'($P10, 'points' :named('by'))
  loop_18_redo:
    find_lex $P33, '$rounds'
    add $P34, $P33, 1
    store_lex '$rounds', $P34
    $P35 = 'distribute'($P11 :named('ballots'), $P10 :named('among'))
    $P15 = 'extreme'($P10, 'votes' :named('by'))
    set $P36, $P15['votes']
    mul $P37, $P36, 2
    if $P37 > $P35 goto loop_18_end
    $P38 = 'extreme'($P10, 'votes' :named('by'), -1 :named('sign'))
    box $P39, 0
    set $P38['standing'], $P39
    goto loop_18_redo
  loop_18_end:
    find_lex $P40, '%seats'
    set $P41, $P15['party']
    set $P42, $P40[$P41]
    unless_null $P42, vivify_19
    box $P42, 0
  vivify_19:
    add $P43, $P42, 1
    set $P40[$P41], $P43
    issame $I10, $P14, $P15
    if $I10 goto if_20_end
    find_lex $P44, '$disputed'
    add $P45, $P44, 1
    store_lex '$disputed', $P45
  if_20_end:
    .return ()
.end
