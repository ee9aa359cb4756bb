# Expands the recurring appointments of many diaries with generators, merges them in order
# of time, and finds the clashes and the free time between them.
# size: 1600

.const int DAY = 1440
.const int YEAR = 525600

# A generator first takes its arguments and pauses. Every later call yields the start and
# the end of the next appointment, in minutes from New Year. None of them ever finishes.
.sub start
    .param string name
    .param pmc arguments :slurpy
    $P0 = get_global name
    $P0 = clone $P0
    $P0(arguments :flat)
    .return ($P0)
.end

.sub every_few_days
    .param int begins
    .param int minutes
    .param int days
    .local int ends, period
    period = days * DAY
    .yield ()
  again:
    ends = begins + minutes
    .yield (begins, ends)
    begins += period
    goto again
.end

.sub weekly
    .param int time_of_day
    .param int minutes
    .param pmc weekdays
    .local pmc days
    .local int monday, begins, ends
    monday = 0
    .yield ()
  next_week:
    days = iter weekdays
  next_day:
    begins = shift days
    begins += monday
    begins *= DAY
    begins += time_of_day
    ends = begins + minutes
    .yield (begins, ends)
    if days goto next_day
    monday += 7
    goto next_week
.end

# A date that a month lacks falls on the month's last day.
.sub monthly
    .param int time_of_day
    .param int minutes
    .param int date
    .local pmc lengths, months
    .local int first, days, begins, ends
    lengths = get_global 'month_lengths'
    first = 0
    .yield ()
  next_year:
    months = iter lengths
  next_month:
    days = shift months
    begins = date
    if date < days goto date_exists
    begins = days - 1
  date_exists:
    begins += first
    begins *= DAY
    begins += time_of_day
    ends = begins + minutes
    .yield (begins, ends)
    first += days
    if months goto next_month
    goto next_year
.end

.sub outside_holiday
    .param pmc source
    .param int leaves
    .param int returns
    .local int begins, ends
    .yield ()
  again:
    (begins, ends) = source()
    if begins < leaves goto keep
    if begins < returns goto again
  keep:
    .yield (begins, ends)
    goto again
.end

.sub merge
    .param pmc left
    .param pmc right
    .local int left_begins, left_ends, right_begins, right_ends
    .yield ()
    (left_begins, left_ends) = left()
    (right_begins, right_ends) = right()
  again:
    if right_begins < left_begins goto from_right
    .yield (left_begins, left_ends)
    (left_begins, left_ends) = left()
    goto again
  from_right:
    .yield (right_begins, right_ends)
    (right_begins, right_ends) = right()
    goto again
.end

# Joins appointments that overlap into one busy spell, and also yields how many clashed.
.sub busy_spells
    .param pmc source
    .local int begins, ends, next_begins, next_ends, clashes
    .yield ()
    (next_begins, next_ends) = source()
  next_spell:
    begins = next_begins
    ends = next_ends
    clashes = 0
  extend:
    (next_begins, next_ends) = source()
    if next_begins >= ends goto complete
    inc clashes
    if next_ends <= ends goto extend
    ends = next_ends
    goto extend
  complete:
    .yield (begins, ends, clashes)
    goto next_spell
.end

.sub random
    .param int limit
    $P0 = get_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub random_rule
    .local int time_of_day, minutes, kind, weekday
    .local pmc weekdays, rule
    time_of_day = random(36)
    time_of_day *= 15
    time_of_day += 480
    minutes = random(8)
    inc minutes
    minutes *= 15
    kind = random(4)
    if kind == 0 goto by_month
    if kind == 1 goto by_days
    weekdays = new 'ResizableIntegerArray'
    weekday = random(3)
  add_weekday:
    push weekdays, weekday
    $I0 = random(3)
    weekday += $I0
    inc weekday
    if weekday < 5 goto add_weekday
    rule = start('weekly', time_of_day, minutes, weekdays)
    .return (rule)
  by_month:
    $I0 = random(31)
    rule = start('monthly', time_of_day, minutes, $I0)
    .return (rule)
  by_days:
    $I0 = random(10)
    inc $I0
    rule = start('every_few_days', time_of_day, minutes, $I0)
    .return (rule)
.end

# Merging from a queue keeps the tree of generators shallow.
.sub random_diary
    .local pmc queue
    .local int rules, leaves, returns
    queue = new 'ResizablePMCArray'
    rules = random(6)
    rules += 5
  add_rule:
    $P0 = random_rule()
    push queue, $P0
    dec rules
    if rules goto add_rule
  pair_up:
    $P0 = shift queue
    unless queue goto merged
    $P1 = shift queue
    $P0 = start('merge', $P0, $P1)
    push queue, $P0
    goto pair_up
  merged:
    leaves = random(340)
    returns = leaves + 21
    leaves *= DAY
    returns *= DAY
    $P0 = start('outside_holiday', $P0, leaves, returns)
    $P0 = start('busy_spells', $P0)
    .return ($P0)
.end

.sub main :main
    .param pmc argv
    .local pmc diary, lengths
    .local int diaries, begins, ends, clashes, free_since, busy, all_clashes, short_breaks
    diaries = argv[1]
    $P0 = box 1582
    set_global 'seed', $P0
    lengths = new 'ResizableIntegerArray'
    $P0 = split ' ', '31 28 31 30 31 30 31 31 30 31 30 31'
  add_month:
    $I0 = shift $P0
    push lengths, $I0
    if $P0 goto add_month
    set_global 'month_lengths', lengths
    busy = 0
    all_clashes = 0
    short_breaks = 0
  next_diary:
    diary = random_diary()
    free_since = 0
  next_spell:
    (begins, ends, clashes) = diary()
    if begins >= YEAR goto year_over
    all_clashes += clashes
    $I0 = ends - begins
    busy += $I0
    $I0 = begins - free_since
    free_since = ends
    if $I0 > 30 goto next_spell
    inc short_breaks
    goto next_spell
  year_over:
    dec diaries
    if diaries > 0 goto next_diary
    print 'busy minutes: '
    say busy
    print 'clashes: '
    say all_clashes
    print 'short breaks: '
    say short_breaks
.end
