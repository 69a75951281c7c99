# Keeps the code of an object file that is built for a higher level of x86-64 from running on a CPU that lacks it.
#
# The linker keeps one copy of an inline function, such as those of std::vector, and might pick this file's for
# everyone. So its functions, its virtual tables and the groups of its constructors get names of their own. Its variables
# stay shared. Its static initialisers go to a section that core/cpu_level.hpp runs if the level is chosen.
cmake_minimum_required(VERSION 3.25)
execute_process(COMMAND ${nm} --defined-only --portability ${object} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+ [A-Za-z] " symbols "${symbols}")
list(FILTER symbols INCLUDE REGEX " [TW] $|^_Z.* n $|^_ZT[VTC]")
list(FILTER symbols EXCLUDE REGEX "_axfold_v${level}") # The dispatched functions, and what is local to them.
list(TRANSFORM symbols REPLACE "^([^ ]+) . $" "\\1 \\1.v${level}\n")
list(REMOVE_DUPLICATES symbols)
file(WRITE ${object}.names "# old new\n" ${symbols})
execute_process(COMMAND ${objcopy} --redefine-syms=${object}.names --rename-section .init_array=axfold_init_v${level}
                        ${object} COMMAND_ERROR_IS_FATAL ANY)
