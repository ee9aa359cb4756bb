// Functions that do next to nothing, so that the time is the call's.

int add(int left, int right) { return left + right; }

double scale(double value, int factor) { return value * factor; }

long first(const long *items) { return items[0]; }
