#pragma once

namespace bench {

void add_cpu_sort_contests();
void add_cpu_segment_contests();
void add_cpu_group_contests();
void add_cpu_busy_thread_contests();
void add_cpu_hard_input_contests();

}  // namespace bench
