! Ten reductions in each of two Fortran bindings, for program.cpp to load.
subroutine reduce() bind(c)
  call reduce_with_integers()
  call reduce_with_types()
end subroutine

subroutine reduce_with_integers()
  use mpi
  integer :: i, error
  double precision :: values(3) = 1
  do i = 1, 10
    call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
  end do
end subroutine

subroutine reduce_with_types()
  use mpi_f08
  integer :: i
  double precision :: values(3) = 1
  do i = 1, 10
    call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  end do
end subroutine
