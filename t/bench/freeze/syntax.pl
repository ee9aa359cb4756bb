# Perl twin of syntax.pir.
use strict;
use warnings;
use FindBin;
use lib $FindBin::Bin;
use Timing qw(measure mix next_random);

my @symbols = map { bless { name => "name$_" }, 'Symbol' } 0 .. 199;

sub expression {
    my ($depth) = @_;
    my $state = next_random();
    my ($kind, $rest) = ($state % ($depth ? 8 : 2), int($state / 8));
    return $symbols[$rest % 200] if $kind == 0;
    return bless { value => $rest % 1000 }, 'Literal' if $kind == 1;
    if ($kind == 2) {
        my @arguments = map { expression($depth - 1) } 1 .. $rest % 3;
        return bless { callee => $symbols[$rest % 200], arguments => \@arguments }, 'Call';
    }
    my $operator = substr '+-*/', $rest % 4, 1;
    return bless { operator => $operator, left => expression($depth - 1), right => expression($depth - 1) }, 'Operation';
}

sub build {
    my ($n) = @_;
    return [map { expression(9) } 1 .. $n];
}

sub walk {
    my ($node, $check) = (@_, 0);
    my $class = ref $node;
    return mix($check, length $node->{name}) if $class eq 'Symbol';
    return mix($check, $node->{value}) if $class eq 'Literal';
    return walk($node->{arguments}, walk($node->{callee}, $check)) if $class eq 'Call';
    return walk($node->{right}, walk($node->{left}, mix($check, ord $node->{operator}))) if $class eq 'Operation';
    $check = walk($_, $check) for @$node;
    return $check;
}

measure(\&build, \&walk);
