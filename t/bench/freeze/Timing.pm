# What the Perl twins share. Arguments: SIZE ROUNDS storable|sereal
package Timing;
use strict;
use warnings;
use Exporter qw(import);
use Sereal qw(encode_sereal decode_sereal);
use Storable qw(freeze thaw);
use Time::HiRes qw(time);

our @EXPORT_OK = qw(measure mix next_random);

sub mix {
    my $check = shift;
    $check = ($check * 31 + $_) % 1000000007 for @_;
    return $check;
}

my $state = 1;

sub next_random {
    return $state = $state * 48271 % 2147483647;
}

sub best_of_rounds {
    my ($action) = @_;
    my ($best, $result) = (1e9);
    for (1 .. $ARGV[1]) {
        undef $result;    # frees the previous result outside the timed region
        my $start = time;
        $result = $action->();
        my $took = time - $start;
        $best = $took if $took < $best;
    }
    return ($best, $result);
}

sub measure {
    my ($build, $walk) = @_;
    my ($encode, $decode) = $ARGV[2] eq 'sereal' ? (\&encode_sereal, \&decode_sereal) : (\&freeze, \&thaw);
    my $graph = $build->($ARGV[0]);
    my ($freeze_s, $image) = best_of_rounds(sub { $encode->($graph) });
    my ($thaw_s, $copy) = best_of_rounds(sub { $decode->($image) });
    printf "freeze_s=%.6f thaw_s=%.6f bytes=%d check=%d\n", $freeze_s, $thaw_s, length $image, $walk->($copy);
    return;
}

1;
