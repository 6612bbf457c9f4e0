ko_add_overlay(passthrough passthrough.cpp)
