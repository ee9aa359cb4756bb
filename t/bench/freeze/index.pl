# Perl twin of index.pir.
use strict;
use warnings;
use FindBin;
use lib $FindBin::Bin;
use Timing qw(measure mix next_random);

sub build {
    my ($n) = @_;
    my %index;
    push @{ $index{ 'word' . next_random() % $n } }, int($_ / 50) for 0 .. 6 * $n - 1;
    return \%index;
}

sub walk {
    my ($index) = @_;
    my $total = 0;
    $total += mix(length $_, @{ $index->{$_} }) for keys %$index;
    return $total;
}

measure(\&build, \&walk);
