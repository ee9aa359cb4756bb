.loadlib 'math_ops'

.sub outer :main :subid('the outer')
    .annotate 'file', 'source.hll'
    .annotate 'line', 1
    .lex '$x', $P0
    .lex '$i', $I0
    .const 'Sub' by_id = 'the inner'
    .const 'Sub' $P1 = 'inner'
    .const 'Sub' foreign = 'not here'
    .const 'Sub' changed = 'inner'
    capture_lex by_id
    .annotate 'line', 2
    changed = newclosure changed
.end

.sub inner :outer('the outer') :subid('the inner') :anon :lex
.end

.HLL 'Language'
.namespace ['A'; 'B']

.sub '' :load :init :tag('one', 'two') :immediate :postcomp
.end

.sub describe :method :vtable('get_string') :nsentry('shown')
    .param int extra
    .return (self)
.end

.sub pick :method('choose') :multi(_, string, Integer, ['A'; 'B']) :instanceof('Code')
    .param pmc self
.end

.HLL 'parrot'
