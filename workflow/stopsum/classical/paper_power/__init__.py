"""Smithson and Shou's (2014, section 3) study of bias, Type I error and power."""
